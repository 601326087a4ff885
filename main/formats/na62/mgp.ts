/**
 * Multi GPU packets, in little-endian u32 words. Word 0: source [31:24], format [23:16]. Word 1: board [31:24], events
 * [23:16], length [15:0]. Each event: its timestamp; a word with the hit count [15:0]; then the hits.
 */
export const MGP_HEADER_WORDS = 2;
export const MGP_EVENT_WORDS = 2;
export const MAX_MGP_EVENTS = 255;
export const RICH_SOURCE_ID = 0x1c;
export const CLOCK_PERIOD_NS = 24.951_059_536;
export const WRAP_TICKS = 2 ** 32;
/** A board whose clock goes back this far (26 ms) has wrapped or begun a spill; less is a packet out of order. */
export const RESTART_TICKS = 2 ** 20;

/** `plain`: two 16-bit channels to a word, padded. `fineTime`: a word each, channel [31:16] and fine time [15:0]. */
export const MGP_FORMAT = { plain: 0, fineTime: 1 } as const;

export const MGP_FAULTS = [
  'too short',
  'unknown format',
  'wrong length',
  'events overrun the packet',
  'times out of order',
] as const;
export type MgpFault = (typeof MGP_FAULTS)[number];

export interface MgpFragment {
  timestamp: number;
  channels: readonly number[];
  /** Travels in the reserved half of the count word. */
  levelZero?: number;
}

export const hitWordsOf = (hits: number, format: number): number =>
  format === MGP_FORMAT.plain ? (hits + 1) >>> 1 : hits;

/** What is wrong with a packet's header, if anything. Senders differ on whether the length counts bytes or words. */
export function mgpFieldFault(lengthBytes: number, format: number, statedLength: number): MgpFault | undefined {
  if (lengthBytes < 4 * MGP_HEADER_WORDS) return 'too short';
  if (format > MGP_FORMAT.fineTime) return 'unknown format';
  const isRight = lengthBytes % 4 === 0 && (statedLength === lengthBytes || 4 * statedLength === lengthBytes);
  return isRight ? undefined : 'wrong length';
}

export function writeMgpHeader(
  words: Uint32Array,
  board: number,
  format: number,
  events: number,
  length: number,
): void {
  words[0] = (RICH_SOURCE_ID << 24) | (format << 16);
  words[1] = (board << 24) | (events << 16) | (4 * length);
}

/** One event's words, without a packet's header. */
export function fragmentWords({ timestamp, channels, levelZero = 0 }: MgpFragment, format: number): number[] {
  const hits = Array.from({ length: hitWordsOf(channels.length, format) }, (_, word) =>
    format === MGP_FORMAT.plain ? channels[2 * word] | ((channels.at(2 * word + 1) ?? 0) << 16) : channels[word] << 16,
  );
  return [timestamp, (levelZero << 16) | channels.length, ...hits];
}

export function encodeMgp(fragments: readonly MgpFragment[], board = 0, format: number = MGP_FORMAT.plain): Uint8Array {
  const words = Uint32Array.from([0, 0, ...fragments.flatMap((fragment) => fragmentWords(fragment, format))]);
  if (fragments.length > MAX_MGP_EVENTS || words.byteLength > 0xffff) throw new RangeError('Too much for one packet');
  writeMgpHeader(words, board, format, fragments.length, words.length);
  return new Uint8Array(words.buffer);
}
