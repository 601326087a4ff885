import { FieldReader, FieldWriter, MalformedBytes, u32At } from './fields.js';

export const FLAG = { first: 0x01, last: 0x02, fake: 0x04, container: 0x08, trigger: 0x10, time: 0x20 } as const;
const MAX_NESTING = 8;
/** Blocks and sub-events of one event, at all depths. A Timepix3 producer that is behind sends two for each word of its backlog. */
const MAX_PARTS = 2 ** 20;

const VERSION = 2;
const HEADER_BYTES = 48;
/** A header, and four lengths of zero. */
const SMALLEST_EVENT_BYTES = HEADER_BYTES + 16;

/** How EUDAQ turns names into numbers. */
export function nameHash(name: string): number {
  return Buffer.from(name).reduceRight((hash, byte) => (Math.imul(hash, 33) ^ byte) >>> 0, 5381);
}

export const RAW_EVENT_CLASS = nameHash('RawEvent');

const NO_TAGS: ReadonlyMap<string, string> = new Map();
const NO_BLOCKS: ReadonlyMap<number, Uint8Array> = new Map();

/** A view of one serialised event, valid for as long as its bytes are. */
export class EudaqEvent {
  readonly flags: number;
  readonly stream: number;
  readonly run: number;
  /** The sender's count of its events, from 0. */
  readonly counter: number;
  readonly trigger: number;
  /** The hash of the description, which selects the decoder. */
  readonly type: number;
  readonly tagCount: number;
  readonly blockCount: number;
  readonly subEvents: readonly EudaqEvent[];
  /** It lies in these bytes, from `start` on. */
  readonly source: Uint8Array;
  readonly start: number;
  private readonly end: number;
  private readonly tagsAt: number;
  private readonly blocksAt: number;
  private knownBlocks: Map<number, Uint8Array> | undefined;

  /** Reads the event at the reader's offset, or throws `MalformedBytes`. */
  constructor(reader: FieldReader, depth = 0, budget = { parts: MAX_PARTS }) {
    const { bytes, offset: at } = reader;
    if (reader.u32('an event') !== RAW_EVENT_CLASS) throw new MalformedBytes(at, 'no EUDAQ2 raw event begins here');
    if (depth > MAX_NESTING) throw new MalformedBytes(at, `events are nested more than ${MAX_NESTING} deep`);
    reader.skip(HEADER_BYTES - 4, "an event's header");
    this.source = bytes;
    this.start = at;
    this.flags = u32At(bytes, at + 8);
    this.stream = u32At(bytes, at + 12);
    this.run = u32At(bytes, at + 16);
    this.counter = u32At(bytes, at + 20);
    this.trigger = u32At(bytes, at + 24);
    this.type = u32At(bytes, at + 28);
    reader.skip(reader.u32('a description'), 'a description');
    this.tagsAt = reader.offset;
    this.tagCount = reader.count(8, 'the tags');
    for (let left = 2 * this.tagCount; left > 0; left--) reader.skip(reader.u32('a tag'), 'a tag');
    this.blockCount = countParts(reader, 8, 'the blocks', budget);
    this.blocksAt = reader.offset;
    for (let left = this.blockCount; left > 0; left--) {
      reader.skip(4, 'a block');
      reader.skip(reader.u32('a block'), 'a block');
    }
    const count = countParts(reader, SMALLEST_EVENT_BYTES, 'the sub-events', budget);
    const subEvents: EudaqEvent[] = [];
    while (subEvents.length < count) subEvents.push(new EudaqEvent(reader, depth + 1, budget));
    this.subEvents = subEvents;
    this.end = reader.offset;
  }

  get bytes(): Uint8Array {
    return this.source.subarray(this.start, this.end);
  }

  get blocks(): ReadonlyMap<number, Uint8Array> {
    if (this.blockCount === 0) return NO_BLOCKS;
    if (this.knownBlocks) return this.knownBlocks;
    const blocks = new Map<number, Uint8Array>();
    const reader = new FieldReader(this.source, this.blocksAt);
    for (let left = this.blockCount; left > 0; left--) blocks.set(reader.u32('a block'), reader.block('a block'));
    return (this.knownBlocks = blocks);
  }

  get description(): string {
    return descriptionAt(this.source, this.start);
  }

  /** The upper half of its begin time. A float64 holds that, and the rest, exactly; their sum it may not. */
  get epochNs(): number {
    return 2 ** 32 * u32At(this.source, this.start + 36);
  }

  get beginSinceEpochNs(): number {
    return u32At(this.source, this.start + 32);
  }

  get endSinceEpochNs(): number {
    return 2 ** 32 * u32At(this.source, this.start + 44) - this.epochNs + u32At(this.source, this.start + 40);
  }

  tags(): ReadonlyMap<string, string> {
    return this.tagCount === 0 ? NO_TAGS : new FieldReader(this.source, this.tagsAt).tags();
  }

  has(flags: number): boolean {
    return (this.flags & flags) !== 0;
  }
}

/** Of the event that begins at `at`. */
export function descriptionAt(bytes: Uint8Array, at: number): string {
  return new FieldReader(bytes, at + HEADER_BYTES).text('a description');
}

/** The whole events that `bytes` begin with. It stops wherever `EudaqEvent` would throw, but is far quicker. */
export function wholeEvents(bytes: Uint8Array): { end: number; count: number } {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const last = bytes.length - 4;
  let parts = 0;
  // Infinity stands for a failure, and carries through every later step.
  const afterLength = (at: number): number => (at <= last ? at + 4 + view.getUint32(at, true) : Infinity);
  const eventEnd = (start: number, depth: number): number => {
    if (start > last || view.getUint32(start, true) !== RAW_EVENT_CLASS || depth > MAX_NESTING) return Infinity;
    let at = afterLength(start + HEADER_BYTES);
    if (at > last) return Infinity;
    let left = 2 * view.getUint32(at, true);
    for (at += 4; left > 0 && at <= last; left--) at = afterLength(at);
    if (at > last) return Infinity;
    parts += left = view.getUint32(at, true);
    for (at += 4; left > 0 && at <= last; left--) at = afterLength(at + 4);
    if (at > last) return Infinity;
    parts += left = view.getUint32(at, true);
    for (at += 4; left > 0 && at !== Infinity; left--) at = eventEnd(at, depth + 1);
    return at;
  };
  for (let at = 0, count = 0; ; count++) {
    parts = 0;
    const end = eventEnd(at, 0);
    if (end > bytes.length || parts > MAX_PARTS) return { end: at, count };
    at = end;
  }
}

function countParts(reader: FieldReader, itemBytes: number, what: string, budget: { parts: number }): number {
  const count = reader.count(itemBytes, what);
  if ((budget.parts -= count) >= 0) return count;
  throw new MalformedBytes(reader.offset - 4, `an event has more than ${MAX_PARTS} blocks and sub-events`);
}

/** The one event that `bytes` hold from `offset` to their end. */
export function parseEvent(bytes: Uint8Array, offset = 0): EudaqEvent {
  const reader = new FieldReader(bytes, offset);
  const event = new EudaqEvent(reader);
  if (reader.offset < bytes.length) throw new MalformedBytes(reader.offset, 'bytes follow the end of the event');
  return event;
}

export interface EventContent {
  description: string;
  flags?: number;
  stream?: number;
  run?: number;
  counter?: number;
  /** Sets the flag too, as `timeNs` does. */
  trigger?: number;
  timeNs?: [begin: bigint, end: bigint];
  tags?: Record<string, string>;
  /** Numbered from 0. */
  blocks?: Uint8Array[];
  /** Serialised. */
  subEvents?: Uint8Array[];
}

export function encodeEvent(content: EventContent): Buffer {
  const { description, stream = 0, run = 0, counter = 0, trigger, timeNs, blocks = [], subEvents = [] } = content;
  const flags = (content.flags ?? 0) | (trigger === undefined ? 0 : FLAG.trigger) | (timeNs ? FLAG.time : 0);
  const writer = new FieldWriter()
    .u32(RAW_EVENT_CLASS, VERSION, flags, stream, run, counter, trigger ?? 0, nameHash(description))
    .u64(timeNs?.[0] ?? 0n)
    .u64(timeNs?.[1] ?? 0n)
    .block(description)
    .tags(content.tags ?? {})
    .u32(blocks.length);
  blocks.forEach((block, id) => writer.u32(id).block(block));
  writer.u32(subEvents.length);
  for (const subEvent of subEvents) writer.raw(subEvent);
  return writer.finish();
}
