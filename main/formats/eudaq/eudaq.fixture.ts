import fc from 'fast-check';
import { geometrySchema } from '../../../common/geometry/geometry.js';
import { encodeEvent, type EventContent } from './event.js';

export const PROPERTY = { seed: 7, numRuns: process.env.BEAMDESK_LONG ? 1500 : 60 };

export function sixPlanes(columns: number, rows: number, nameOf = (index: number) => `plane${index}`) {
  const planes = [0, 1, 2, 3, 4, 5].map((index) => ({
    name: nameOf(index),
    columns,
    rows,
    pitchMm: [0.0184, 0.0184],
    positionMm: [0, 0, 20 * index],
    materialBudget: 0.00075,
  }));
  return geometrySchema.parse({ planes });
}

/** Hit k is on plane k, in this column and row k. */
export function adeniumEvent(column: number, content: Partial<EventContent> = {}) {
  const block = [0, 1, 2].flatMap((plane) => {
    const pixel = column * 512 + plane;
    return [plane, 1, pixel >> 14, (pixel >> 7) & 127, pixel & 127];
  });
  return encodeEvent({ description: 'AdeniumRawDataEvent', blocks: [Uint8Array.from(block)], ...content });
}

/** Copies of `bytes` with some overwritten, often by extreme values, and perhaps cut short; and the first place changed. */
export function damaged(bytes: Uint8Array) {
  const place = fc.noBias(fc.nat(bytes.length - 1));
  const change = fc.tuple(place, fc.oneof(fc.nat(255), fc.constantFrom(0, 0x7f, 0xff)), fc.constantFrom(1, 1, 4));
  return fc.tuple(fc.array(change, { maxLength: 3 }), fc.option(place, { freq: 2 })).map(([changes, cut]) => {
    const copy = Buffer.from(bytes);
    for (const [at, value, length] of changes) copy.fill(value, at, Math.min(copy.length, at + length));
    const length = cut ?? bytes.length;
    return { bytes: copy.subarray(0, length), from: Math.min(length, ...changes.map(([at]) => at)) };
  });
}

/** Reads blocks of float64: sensor, column, row and time of each hit. The tag `n` is its trigger number. */
export const LIST_SCRIPT = `
  const description = 'List', chip = 'pixel';
  function decode(event, hit) {
    if (event.tags.has('n')) event.setTrigger(event.tags.get('n'));
    for (const block of event.blocks.values()) {
      const values = new Float64Array(block.buffer, block.byteOffset, block.length / 8);
      for (let at = 0; at < values.length; at += 4) hit(values[at], values[at + 1], values[at + 2], 1, values[at + 3]);
    }
  }`;

/** For `LIST_SCRIPT`. A hit is its sensor, column, row and perhaps time. */
export function listEvent(hits: number[][], content: Partial<EventContent> = {}) {
  const values = Float64Array.from(
    hits.flatMap(([sensor, column, row, timeNs = NaN]) => [sensor, column, row, timeNs]),
  );
  return encodeEvent({ description: 'List', blocks: [new Uint8Array(values.buffer)], ...content });
}

export function tluEvent(trigger: number, timeNs: number | bigint, content: Partial<EventContent> = {}) {
  const span: [bigint, bigint] = [BigInt(timeNs), BigInt(timeNs) + 25n];
  return encodeEvent({
    description: 'TluRawDataEvent',
    trigger,
    timeNs: span,
    tags: { TRIGGER: '000001' },
    ...content,
  });
}

export const range = (count: number, from = 0) => Array.from({ length: count }, (_, index) => from + index);
