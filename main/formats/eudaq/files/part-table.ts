import type { EventPart } from '../event-part.js';

/** A part's numbers, as they pass between threads. */
export const ROW_VALUES = 17;

export function storePart(part: EventPart, table: Float64Array, row: number): void {
  let at = ROW_VALUES * row;
  table[at++] = part.marks;
  table[at++] = part.outerStream;
  table[at++] = part.outerStart;
  table[at++] = part.start;
  table[at++] = part.type;
  table[at++] = part.stream;
  table[at++] = part.occurrence;
  table[at++] = part.counter;
  table[at++] = part.trigger;
  table[at++] = part.inherited;
  table[at++] = part.epochNs;
  table[at++] = part.beginNs;
  table[at++] = part.endNs;
  table[at++] = part.firstHit;
  table[at++] = part.endHit;
  table[at++] = part.servedPlanes;
  table[at] = part.hitPlanes;
}

export function loadPart(part: EventPart, table: Float64Array, row: number): void {
  let at = ROW_VALUES * row;
  part.marks = table[at++] | 0;
  part.outerStream = table[at++];
  part.outerStart = table[at++] | 0;
  part.start = table[at++] | 0;
  part.type = table[at++];
  part.stream = table[at++];
  part.occurrence = table[at++] | 0;
  part.counter = table[at++];
  part.trigger = table[at++];
  part.inherited = table[at++];
  part.epochNs = table[at++];
  part.beginNs = table[at++];
  part.endNs = table[at++];
  part.firstHit = table[at++] | 0;
  part.endHit = table[at++] | 0;
  part.servedPlanes = table[at++] | 0;
  part.hitPlanes = table[at] | 0;
}
