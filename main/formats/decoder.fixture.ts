import type { Geometry } from '../../common/geometry/geometry.js';
import type { Decode, RawEvent } from './decoder.js';
import { groupByFormat } from './hit-formats.js';
import { PLANE_BITS } from './hit-packet.js';
import { SourceReader } from './read-sources.js';

/** Blocks are numbered from 0. */
export function rawEvent(blocks: Uint8Array[], fields: Partial<RawEvent> = {}): RawEvent {
  const header = { description: '', flags: 0, stream: 0, trigger: 0 };
  return { ...header, blocks: new Map(blocks.entries()), subEvents: [], tags: () => new Map(), ...fields };
}

/** All that a decoder gives of one event. A hit is sensor, column, row, charge and time. */
export function decodeEvent(decode: Decode, event: RawEvent) {
  const found: { hits: number[][]; trigger?: number; spanNs?: number[]; passedOver?: string[] } = { hits: [] };
  decode(event, {
    hit: (...hit) => void found.hits.push(hit as number[]),
    triggerNumber: (trigger) => void (found.trigger = trigger),
    timeSpan: (...spanNs) => void (found.spanNs = spanNs),
    triggerInputs() {},
    notReady() {},
    passOver: (problem) => void (found.passedOver ??= []).push(problem),
  });
  return found;
}

/** What the formats make of files, in the files' order and before any sources are joined. */
export async function readSources(paths: string[], geometry?: Geometry) {
  const reader = new SourceReader(geometry, {});
  try {
    const groups = await groupByFormat(paths);
    await reader.read(groups, paths);
    const planes = reader.planes.planes.map(({ name }) => name);
    const hits: { plane: string; column: number; row: number; charge: number; time: number }[] = [];
    const triggerTimes: number[] = [];
    for (const source of reader.sources) {
      for (const { doubles, words, floats, count } of source.hits.blocks()) {
        for (let at = 0; at < count; at++) {
          const [plane, pixel] = [planes[words[4 * at + 3] & PLANE_BITS], words[4 * at + 2]];
          const charge = Math.round(floats[4 * at + 3]);
          hits.push({ plane, column: pixel >>> 16, row: pixel & 0xffff, charge, time: doubles[2 * at] });
        }
      }
      for (const { doubles, count } of source.triggerTimes.blocks())
        triggerTimes.push(...doubles.subarray(0, 2 * count));
    }
    const [notes, damage] = [reader.notes.join('\n'), reader.damage.map(({ message }) => message)];
    const gaps = reader.sources.flatMap((source) => [...source.gaps]);
    return { format: groups[0].format.name, sources: reader.sources, planes, hits, gaps, triggerTimes, notes, damage };
  } finally {
    reader.close();
  }
}
