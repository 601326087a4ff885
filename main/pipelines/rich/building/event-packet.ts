import { record } from '../../../dataplane/layout.js';
import { FRAGMENT } from '../../../formats/na62/fragment-index.js';

/** An event in a packet: this record, then a word for each channel, or two of f32 for each position. */
export const PACKED_EVENT = record('timestamp', 'hitCount', 'hasPositions', 'level0');

export const MAX_PACKET_WORDS = 16_376;
/** Hits beyond this are left out of a packet; the event is flagged long before. */
const MAX_EVENT_HITS = FRAGMENT.maxHits;

/** Hits are channels, or x and y by turns with the mirror offsets removed. */
export type RichEvent = { timestamp?: number; level0?: number } & (
  { channels: ArrayLike<number> } | { positionsMm: ArrayLike<number> }
);

/** Events from files and simulations, as packets for the builder. */
export function* eventPackets(events: Iterable<RichEvent>): Generator<Uint8Array, void> {
  const words = new Uint32Array(MAX_PACKET_WORDS);
  const reals = new Float32Array(words.buffer);
  let end = 0;
  for (const event of events) {
    const hasPositions = 'positionsMm' in event;
    const values = hasPositions ? event.positionsMm : event.channels;
    const hitWords = hasPositions ? 2 : 1;
    const length = Math.min(values.length, hitWords * MAX_EVENT_HITS);
    if (end + PACKED_EVENT.size + length > words.length) {
      yield new Uint8Array(words.slice(0, end).buffer);
      end = 0;
    }
    words[end + PACKED_EVENT.timestamp] = event.timestamp ?? 0;
    words[end + PACKED_EVENT.level0] = (event.level0 ?? 0) << 16;
    words[end + PACKED_EVENT.hitCount] = length / hitWords;
    words[end + PACKED_EVENT.hasPositions] = Number(hasPositions);
    end += PACKED_EVENT.size;
    for (let index = 0; index < length; index++) {
      if (hasPositions) reals[end++] = values[index];
      else words[end++] = Math.min(values[index], 0xffff) << 16;
    }
  }
  if (end > 0) yield new Uint8Array(words.slice(0, end).buffer);
}
