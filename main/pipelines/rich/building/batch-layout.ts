import { record, sizedRecord } from '../../../dataplane/layout.js';

export const MAX_LINKS = 4;

/** A batch: this header, each link's packets as they arrived, then an `EVENT` each. `linksAt` says where a link starts. */
export const HEADER = sizedRecord({ eventCount: 1, eventsAt: 1, linksAt: MAX_LINKS });
/** An event's hits stay in their packets, and the lanes of its workgroup gather them. A fragment word for each link. */
export const EVENT = sizedRecord({ timestamp: 1, fragments: MAX_LINKS });

/**
 * A fragment word: its hits' offset from its link's start, then their number and `ENCODING`. 0: none. The word before
 * the hits has the level-0 word in its upper half.
 */
export const FRAGMENT = { offsetMask: 2 ** 21 - 1, hitsShift: 21, maxHits: 511, encodingShift: 30 };
/** Two channels to a word; one, in the upper half; or x and y as f32. */
export const ENCODING = record('packed', 'upperHalf', 'position');

/** Hits beyond `maxHits` are left out; the event is flagged long before. */
export function fragmentWord(offset: number, hits: number, encoding: number): number {
  return offset | (Math.min(hits, FRAGMENT.maxHits) << FRAGMENT.hitsShift) | (encoding << FRAGMENT.encodingShift);
}

export const hitsOfFragment = (word: number): number => (word >>> FRAGMENT.hitsShift) & FRAGMENT.maxHits;
