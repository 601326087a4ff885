import { record } from '../../dataplane/layout.js';

/** A batch: this header, the packets as they came, then one event record each. */
export const HEADER = record('eventCount', 'eventsAt');
/** `trackRoom` and `listRoom` bound the tracks and their hits. A refused event keeps only its packet's first words. */
export const EVENT = record(
  'packetAt',
  'hitCount',
  'isRefused',
  'finderAt',
  'fittedAt',
  'resultAt',
  'trackRoom',
  'listRoom',
);

/** An event's results: this header, room for `MAX_VERTICES` and `trackRoom` tracks, then the tracks' hits as u16. */
export const RESULT = record('status', 'vertexCount', 'trackCount', 'listLength');
export const VERTEX = record('x', 'y', 'z', 'tracks');
/** The line at z = 0 in f32. `summary`: hits in bits 0 to 6, backward in 7, vertex in 8 to 15, then µm from it. */
export const TRACK = record('x', 'y', 'slopeX', 'slopeY', 'summary');
export const MAX_VERTICES = 32;
export const BACKWARD = 0x80;
export const NO_VERTEX = 0xff;
export const STATUS = record('ok', 'tooManyHits', 'tooManyTracks', 'tooManyVertices');

/**
 * GPU scratch of an event: what the finder needs, `trackRoom` fitted candidates, as many beam records, and `listRoom`
 * words for the hit list. `order` is a key that no other candidate has, shifted left by 8, with the hit count.
 */
export const FITTED = record(
  'order',
  'source',
  'isClone',
  'x',
  'y',
  'z',
  'slopeX',
  'slopeY',
  'farZ',
  'beamZ',
  'weight',
);
/** Where a track passes the beam line, and the inverse variance of its position there. */
export const AT_BEAM = record('z', 'weight');

/** What an event of so many hits is given. */
export interface EventRoom {
  tracks(hits: number): number;
  listEntries(hits: number): number;
  finderWords(hits: number): number;
}

export function eventAt(input: Uint32Array, event: number): number {
  return input[HEADER.eventsAt] + EVENT.size * event;
}

export const TRACKS_OFFSET = RESULT.size + VERTEX.size * MAX_VERTICES;

/** Like `wgslConstants`, for real numbers. */
export function wgslReals(prefix: string, values: Readonly<Record<string, number>>): string {
  return Object.entries(values)
    .map(([name, value]) => `const ${prefix}_${name.replace(/([A-Z])/g, '_$1').toUpperCase()}: f32 = ${value};\n`)
    .join('');
}
