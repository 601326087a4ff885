import type { Timing } from '../../../common/planes/summary.js';
import type { Gap } from '../gap-packet.js';
import { PLANE_BITS } from '../hit-packet.js';
import type { DataSource } from './data-source.js';
import { changedGaps } from './gaps.js';
import type { Blocks, Records } from './record-store.js';

/** Those planes of a source that are numbered or timed alike, with their hits in order. */
export interface PlaneGroup {
  readonly source: DataSource;
  readonly planes: number[];
  readonly timing: Timing;
  /** What has been added to the source's own numbers or times. */
  readonly offset: number;
  readonly gaps: Iterable<Gap>;
  /** The triggers or times that it recorded. */
  readonly first: number;
  readonly last: number;
  blocks(): Blocks;
  /** If its triggered hits have times too: a time record for each. */
  readonly timeBlocks?: () => Blocks;
}

/** The triggers or times from `from` up to `to` get `offset` added. */
export interface Shift {
  from: number;
  to: number;
  offset: number;
}

export const shiftOfAll = (offset: number): Shift[] => [{ from: -Infinity, to: Infinity, offset }];

export const hitCountOf = ({ source, planes }: PlaneGroup): number =>
  planes.reduce((count, plane) => count + source.hits.hitsPerPlane[plane], 0);

function* shiftedBlocks(blocks: Blocks, planeSet: number, shifts: Shift[]): Generator<Records, void> {
  let next = 0;
  for (const block of blocks) {
    const { doubles, words, count } = block;
    let kept = 0;
    for (let at = 0; at < count; at++) {
      const key = doubles[2 * at];
      while (next < shifts.length && key >= shifts[next].to) next++;
      if (next === shifts.length) break;
      const tag = words[4 * at + 3];
      if (key < shifts[next].from || (planeSet & (1 << (tag & PLANE_BITS))) === 0) continue;
      doubles[2 * kept] = key + shifts[next].offset;
      words[4 * kept + 2] = words[4 * at + 2];
      words[4 * kept++ + 3] = tag;
    }
    if (kept > 0) yield block.part(0, kept);
    if (next === shifts.length) return;
  }
}

/** Only these planes, and only their hits within the shifts, which are in order and keep the hits in order. */
export function shifted(group: PlaneGroup, planes: number[], shifts: Shift[]): PlaneGroup {
  const [{ from, to, offset }] = shifts;
  if (planes.length === group.planes.length && from === -Infinity && to === Infinity && offset === 0) return group;
  const planeSet = planes.reduce((set, plane) => set | (1 << plane), 0);
  const within = (start: number, end: number): [number, number][] =>
    shifts.flatMap((shift): [number, number][] => {
      const [first, last] = [Math.max(start, shift.from), Math.min(end, shift.to)];
      return first < last ? [[first + shift.offset, last + shift.offset]] : [];
    });
  const { timeBlocks } = group;
  const covered = within(group.first, group.last + 1);
  return {
    ...group,
    planes,
    gaps: changedGaps([group.gaps], ([plane, start, end]) =>
      planes.includes(plane) ? within(start, end).map((span): Gap => [plane, ...span]) : [],
    ),
    first: covered.at(0)?.[0] ?? Infinity,
    last: (covered.at(-1)?.[1] ?? -Infinity) - 1,
    blocks: () => shiftedBlocks(group.blocks(), planeSet, shifts),
    timeBlocks: timeBlocks && (() => shiftedBlocks(timeBlocks(), planeSet, shifts)),
  };
}
