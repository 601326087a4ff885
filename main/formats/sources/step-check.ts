import type { Geometry } from '../../../common/geometry/geometry.js';
import type { OutOfStep } from '../../../common/planes/synchronisation.js';
import { sum } from '../../../common/statistics/sum.js';
import type { Gap } from '../gap-packet.js';
import { PLANE_BITS } from '../hit-packet.js';
import { ClusterLog } from './sync/cluster-log.js';
import { anchorAmong, isInStep, nearestOf, ownStretches } from './sync/findings.js';
import { PlanePair } from './sync/plane-pair.js';
import { silenceNote, uncorrelatedNote } from './sync/remarks.js';
import { type FollowedStretch, StepFollower } from './sync/step-follower.js';
import { type PlaneGroup, type Shift, shifted, shiftOfAll } from './plane-group.js';
import { merged } from './sorting.js';

/** A plane with very many hits is followed on one trigger in 3, 5 or 7, so long as this many hits remain. */
const FOLLOWED = { leastHits: 200_000, strides: [7, 5, 3] };
const BLOCKS_PER_PAUSE = 256;

export interface StepCheckOptions {
  geometry: Geometry;
  /** How far apart the times of one particle's hits may be; 0 for trigger numbers. */
  tolerance: number;
  /** By plane, what the reconstruction will add to its times. */
  laterOffsets?: number[];
  /** What has been taken off all numbers or times. */
  origin: number;
  corrects: boolean;
  pause(): Promise<void>;
}

export interface StepCheck {
  groups: PlaneGroup[];
  findings: OutOfStep[];
  /** Where planes are out of step, and stay so. */
  gaps: Gap[];
  /** The planes that have a verdict. */
  judged: number[];
  /** By plane, what the user should know beside the findings. */
  remarks: Map<number, string>;
}

/** Each plane to be checked, with its partner: the nearest tracking plane of the anchor's source. */
function partnersOf(checked: PlaneGroup[], anchors: PlaneGroup[], { planes }: Geometry): Map<number, number> {
  const anchor = anchorAmong(
    planes,
    anchors.flatMap((group) => group.planes),
  );
  if (anchor === undefined) return new Map();
  const trusted = anchors
    .filter((group) => group.planes.includes(anchor))
    .flatMap((group) => group.planes)
    .filter((plane) => !planes[plane].isDut);
  const others = checked.flatMap((group) => group.planes).filter((plane) => !trusted.includes(plane));
  return new Map(others.map((plane) => [plane, nearestOf(planes, trusted, plane)]));
}

function strideOf(plane: number, checked: PlaneGroup[]): number {
  const hitCount = sum(
    checked.map(({ planes, source }) => (planes.includes(plane) ? source.hits.hitsPerPlane[plane] : 0)),
  );
  return FOLLOWED.strides.find((stride) => hitCount / stride >= FOLLOWED.leastHits) ?? 1;
}

async function fill(logs: (ClusterLog | undefined)[], groups: PlaneGroup[], options: StepCheckOptions): Promise<void> {
  const { laterOffsets = logs.map(() => 0) } = options;
  const needed = groups.filter(({ planes }) => planes.some((plane) => logs[plane]));
  // Merging is needed only where several files hold one plane.
  const planes = needed.flatMap((group) => group.planes);
  const streams = needed.map((group) => group.blocks());
  let blocks = 0;
  for (const stream of new Set(planes).size < planes.length ? [merged(streams)] : streams) {
    for (const { doubles, words, count } of stream) {
      addHits(logs, laterOffsets, doubles, words, count);
      if (++blocks % BLOCKS_PER_PAUSE === 0) await options.pause();
    }
  }
}

function addHits(
  logs: (ClusterLog | undefined)[],
  offsets: number[],
  doubles: Float64Array,
  words: Uint32Array,
  count: number,
): void {
  for (let at = 0; at < count; at++) {
    const plane = words[4 * at + 3] & 0xf;
    logs[plane]?.addHit(doubles[2 * at] + offsets[plane], words[4 * at + 2] >>> 16, words[4 * at + 2] & 0xffff);
  }
}

/** The stretches that are used, without any part that would overlap an earlier one once it is shifted. */
function shiftsOf(stretches: FollowedStretch[], corrects: boolean): Shift[] {
  const shifts: Shift[] = [];
  for (const { from: start, to, offset } of stretches) {
    if (offset === null || (offset !== 0 && !corrects)) continue;
    const last = shifts.at(-1);
    const from = last ? Math.max(start, last.to + last.offset - offset) : start;
    if (from < to) shifts.push({ from, to, offset });
  }
  return shifts;
}

function gapsBetween(shifts: Shift[], plane: number): Gap[] {
  const edges = [-Infinity, ...shifts.flatMap(({ from, to, offset }) => [from + offset, to + offset]), Infinity];
  return edges.flatMap((from, at): Gap[] =>
    at % 2 === 0 && from < edges[at + 1] ? [[plane, from, edges[at + 1]]] : [],
  );
}

function corrected(groups: PlaneGroup[], plane: number, shifts: Shift[]): PlaneGroup[] {
  return groups.flatMap((group) => {
    if (!group.planes.includes(plane)) return [group];
    const others = group.planes.filter((other) => other !== plane);
    return [...(others.length > 0 ? [shifted(group, others, shiftOfAll(0))] : []), shifted(group, [plane], shifts)];
  });
}

/**
 * Correlates the hit positions of the `checked` planes with those of the `anchors`, over the whole run. Planes of the
 * anchor's own source are trusted, unless they are under test.
 */
export async function checkStep(
  checked: PlaneGroup[],
  anchors: PlaneGroup[],
  options: StepCheckOptions,
): Promise<StepCheck> {
  const { geometry, tolerance, corrects, laterOffsets } = options;
  const { planes } = geometry;
  const partners = partnersOf(checked, anchors, geometry);
  const result: StepCheck = { groups: checked, findings: [], gaps: [], judged: [], remarks: new Map() };
  const logs = Array.from({ length: PLANE_BITS + 1 }, (_, plane) =>
    [...partners].flat().includes(plane)
      ? new ClusterLog(
          planes[plane],
          tolerance,
          true,
          tolerance === 0 && partners.has(plane) ? strideOf(plane, checked) : 1,
        )
      : undefined,
  );
  try {
    await fill(logs, [...new Set([...anchors, ...checked])], options);
    const followed = new Map<number, FollowedStretch[]>();
    for (const [plane, partner] of partners) {
      const follower = new StepFollower(new PlanePair(logs[plane]!, logs[partner]!, tolerance));
      follower.advance(Infinity);
      if (follower.stretches.length > 0) followed.set(plane, follower.stretches);
      await options.pause();
    }
    for (const [plane, partner] of partners) {
      const [{ name, isDut }, against] = [planes[plane], planes[partner].name];
      const group = checked.find((each) => each.planes.includes(plane))!;
      // A plane too coarse or too quiet for a verdict is out of step with the others behind its trigger counter.
      const mates = tolerance === 0 && group.planes.every((mate) => partners.has(mate)) ? group.planes : [];
      const found = followed.get(plane) ?? mates.map((mate) => followed.get(mate)).find(Boolean) ?? [];
      if (found.length > 0) result.judged.push(plane);
      if (isInStep(found)) {
        const isTable = tolerance === 0 && group.source.timing === 'triggered' && !group.source.covers;
        const isWhole = checked.filter((each) => each.planes.includes(plane)).length === 1;
        const remark = followed.has(plane)
          ? isTable && isWhole && silenceNote(logs[plane]!, logs[partner]!, options.origin)
          : uncorrelatedNote(logs[plane]!, logs[partner]!);
        if (remark) result.remarks.set(plane, remark);
        continue;
      }
      const later = laterOffsets?.[plane] ?? 0;
      const stretches = found.map(({ from, to, offset }) => ({
        from: from - later,
        to: to - later,
        offset,
      }));
      const shifts = shiftsOf(stretches, corrects);
      const unit = tolerance > 0 ? 'ns' : 'trigger';
      const isCorrected = corrects && stretches.some(({ offset }) => offset !== null && offset !== 0);
      result.findings.push({
        plane: name,
        against,
        unit,
        stretches: ownStretches(stretches, unit, group.offset, options.origin),
        isCorrected,
      });
      if (isCorrected) result.groups = corrected(result.groups, plane, shifts);
      // Without one of the tracking planes, such tracks as are found may be made of strangers.
      for (const gapped of isDut ? [plane] : planes.keys()) result.gaps.push(...gapsBetween(shifts, gapped));
    }
    return result;
  } finally {
    for (const log of logs) log?.close();
  }
}
