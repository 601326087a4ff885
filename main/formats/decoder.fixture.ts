import type { Decode, RawEvent } from './decoder.js';

/** Blocks are numbered from 0. */
export function rawEvent(blocks: Uint8Array[], fields: Partial<RawEvent> = {}): RawEvent {
  const header = { description: '', flags: 0, stream: 0, trigger: 0 };
  return { ...header, blocks: new Map(blocks.entries()), subEvents: [], tags: () => new Map(), ...fields };
}

/** All that a decoder gives of one event. A hit is sensor, column, row, charge and time. */
export function decodeEvent(decode: Decode, event: RawEvent) {
  const found: { hits: number[][]; trigger?: number; spanNs?: number[] } = { hits: [] };
  decode(event, {
    hit: (...hit) => void found.hits.push(hit as number[]),
    triggerNumber: (trigger) => void (found.trigger = trigger),
    timeSpan: (...spanNs) => void (found.spanNs = spanNs),
    triggerInputs() {},
  });
  return found;
}
