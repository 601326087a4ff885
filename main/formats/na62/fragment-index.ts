import { INDEX_EVENTS, type PacketIndexer } from '../link-format.js';
import { MAX_MGP_EVENTS, MGP_EVENT_WORDS, MGP_FAULTS, MGP_FORMAT, MGP_HEADER_WORDS, mgpFieldFault } from './mgp.js';

/**
 * The index of a packet's fragments, which follows the packet in memory: this header, then an `INDEX_ENTRY` for each.
 * Packets with the same digest have the same timestamps. `fault` is 0, or one more than a place in `PACKET_FAULTS`.
 * With the last timestamp here, merging reads no memory beyond the first entry.
 */
export const INDEX = { fragments: INDEX_EVENTS, fault: 1, digest: 2, lastTimestamp: 4, size: 6 } as const;
export const INDEX_ENTRY = { timestamp: 0, fragment: 1, size: 2 } as const;

/** A fragment word: how many words before its entry the hits begin, then their number and `ENCODING`. */
export const FRAGMENT = { distanceMask: 2 ** 21 - 1, hitsShift: 21, maxHits: 511, encodingShift: 30 };
/**
 * Two channels to a word; one, in the upper half; x and y as f32; or two to a word in an M2EGP event. In all but the
 * last, the word before the hits has the level-0 word in its upper half.
 */
export const ENCODING = { packed: 0, upperHalf: 1, position: 2, merged: 3 } as const;

/** Hits beyond `maxHits` are left out; the event is flagged long before. */
export function fragmentWord(distance: number, hits: number, encoding: number): number {
  return distance | (Math.min(hits, FRAGMENT.maxHits) << FRAGMENT.hitsShift) | (encoding << FRAGMENT.encodingShift);
}

export const hitsOfFragment = (word: number): number => (word >>> FRAGMENT.hitsShift) & FRAGMENT.maxHits;

export const PACKET_FAULTS = [...MGP_FAULTS, 'too long', 'no event marker'] as const;
export type PacketFault = (typeof PACKET_FAULTS)[number];

/** What one UDP datagram can hold. */
export const MAX_DATAGRAM_BYTES = 2 ** 16;
export const M2EGP_HEADER_WORDS = 4;
const M2EGP_MARKER = 0xffff;

/** Completes the header, and returns the words of the index. */
function finish(words: Int32Array, indexAt: number, fragments: number, fault?: PacketFault): number {
  words[indexAt + INDEX.fragments] = fault ? 0 : fragments;
  words[indexAt + INDEX.lastTimestamp] = words[indexAt + INDEX.size + INDEX_ENTRY.size * (fragments - 1)];
  words[indexAt + INDEX.fault] = fault ? PACKET_FAULTS.indexOf(fault) + 1 : 0;
  return INDEX.size + (fault ? 0 : INDEX_ENTRY.size * fragments);
}

/** This loop runs once for every fragment, so it keeps to whole numbers. */
function indexMgp(words: Int32Array, packetAt: number, lengthBytes: number, indexAt: number): number {
  const format = (words[packetAt] >>> 16) & 0xff;
  const fault =
    lengthBytes > MAX_DATAGRAM_BYTES ? 'too long' : mgpFieldFault(lengthBytes, format, words[packetAt + 1] & 0xffff);
  if (fault) return finish(words, indexAt, 0, fault);
  const fragments = (words[packetAt + 1] >>> 16) & 0xff;
  const end = packetAt + (lengthBytes >> 2);
  const pairs = format === MGP_FORMAT.plain ? 1 : 0;
  const encodingBits = fragmentWord(0, 0, pairs ? ENCODING.packed : ENCODING.upperHalf);
  // Imported constants would be looked up again in every round.
  const { maxHits, hitsShift } = FRAGMENT;
  const eventWords = MGP_EVENT_WORDS;
  let at = packetAt + MGP_HEADER_WORDS;
  const first = words[at];
  let last = first;
  let backwards = 0;
  let oneDigest = fragments;
  let otherDigest = 0;
  const entriesEnd = indexAt + INDEX.size + 2 * fragments;
  for (let entry = indexAt + INDEX.size; entry < entriesEnd; entry += 2) {
    if (at + eventWords > end) return finish(words, indexAt, 0, 'events overrun the packet');
    const timestamp = words[at];
    const hits = words[at + 1] & 0xffff;
    // Against the first too, or steps that each rise could go round the clock.
    backwards |= (timestamp - last) | (timestamp - first);
    at += eventWords;
    words[entry] = last = timestamp;
    words[entry + 1] = (entry - at) | ((hits < maxHits ? hits : maxHits) << hitsShift) | encodingBits;
    at += (hits + pairs) >> pairs;
    oneDigest = Math.imul(((oneDigest << 13) | (oneDigest >>> 19)) ^ timestamp, 0x9e3779b1);
    otherDigest = Math.imul(((otherDigest ^ (otherDigest >>> 15)) + timestamp) | 0, 0x85ebca6b);
  }
  if (at !== end) return finish(words, indexAt, 0, at > end ? 'events overrun the packet' : 'wrong length');
  words[indexAt + INDEX.digest] = oneDigest;
  words[indexAt + INDEX.digest + 1] = otherDigest;
  return finish(words, indexAt, fragments, backwards < 0 ? 'times out of order' : undefined);
}

/** These events are whole, so their index needs no digest. */
function indexM2egp(words: Int32Array, packetAt: number, lengthBytes: number, indexAt: number): number {
  if (lengthBytes > MAX_DATAGRAM_BYTES) return finish(words, indexAt, 0, 'too long');
  if (lengthBytes % 16 !== 0 || lengthBytes === 0) return finish(words, indexAt, 0, 'wrong length');
  const end = packetAt + (lengthBytes >> 2);
  let at = packetAt;
  let events = 0;
  for (let entry = indexAt + INDEX.size; at < end; entry += INDEX_ENTRY.size, events++) {
    if (words[at + 1] >>> 16 !== M2EGP_MARKER) return finish(words, indexAt, 0, 'no event marker');
    const hits = (words[at + 1] >>> 8) & 0xff;
    words[entry + INDEX_ENTRY.timestamp] = words[at];
    at += M2EGP_HEADER_WORDS;
    words[entry + INDEX_ENTRY.fragment] = fragmentWord(entry - at, hits, ENCODING.merged);
    at += 4 * ((hits + 7) >> 3);
  }
  return finish(words, indexAt, events, at > end ? 'events overrun the packet' : undefined);
}

/** By the name of the link's format. */
export const FRAGMENT_INDEXERS = {
  mgp: {
    maxWords: (lengthBytes) => INDEX.size + INDEX_ENTRY.size * Math.min(MAX_MGP_EVENTS, lengthBytes >> 3),
    write: indexMgp,
  },
  m2egp: { maxWords: (lengthBytes) => INDEX.size + INDEX_ENTRY.size * (lengthBytes >> 4), write: indexM2egp },
} satisfies Record<string, PacketIndexer>;

export type FragmentFormat = keyof typeof FRAGMENT_INDEXERS;
