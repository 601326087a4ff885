import { type Geometry, planeSchema } from '../../../common/geometry/geometry.js';
import { FINE_RANGE_NS } from '../fine-time.js';
import { changedGaps } from './gaps.js';
import { hitCountOf, type PlaneGroup } from './plane-group.js';
import type { Blocks } from './record-store.js';
import { HitStore } from './hit-store.js';
import { checkStep, type StepCheck, type StepCheckOptions } from './step-check.js';
import type { PlaneClocks } from './times/plane-clocks.js';
import { addTimeRecord } from './times/time-records.js';
import type { TriggerTimes } from './trigger-times.js';

/**
 * Compares the times of hits with those of the triggers, as if the trigger unit were a plane and all planes were points.
 * Positions are left to the check by trigger that follows, since the telescope may itself have slipped against that unit.
 */
export async function checkAgainstTriggers(
  groups: PlaneGroup[],
  times: TriggerTimes,
  options: Omit<StepCheckOptions, 'origin'>,
): Promise<StepCheck> {
  const { planes, scatterers } = options.geometry;
  const unit = planeSchema.parse({
    name: times.source.name,
    columns: 1,
    rows: 1,
    pitchMm: [1, 1],
    positionMm: [0, 0, 0],
  });
  const geometry: Geometry = { scatterers, planes: [...planes, unit].map((plane) => ({ ...plane, pitchMm: [0, 0] })) };
  const triggers = { ...groups[0], planes: [planes.length], blocks: () => times.asHits(planes.length) };
  const check = await checkStep(groups, [triggers], { ...options, geometry, origin: 0 });
  const gaps = check.gaps.filter(([plane]) => plane < planes.length).map((gap) => times.gapOf(gap, options.tolerance));
  return { ...check, gaps };
}

/** A group's hits under the numbers of the triggers at their times. `inOrder` takes the new stores over. */
export function givenToTriggers(
  group: PlaneGroup,
  times: TriggerTimes,
  { geometry, tolerance: toleranceNs }: Pick<StepCheckOptions, 'geometry' | 'tolerance'>,
  clocks: PlaneClocks,
  inOrder: (hits: HitStore) => { blocks(): Blocks },
): { group: PlaneGroup; note: string } {
  const timeRecords = new HitStore();
  const { hits, unassigned } = times.assign(group, toleranceNs, (trigger, plane, afterTriggerNs) => {
    // The group's times have the plane's offset, which the reconstruction adds itself.
    const timeNs = afterTriggerNs - geometry.planes[plane].timeOffsetNs;
    if (Math.abs(afterTriggerNs) < FINE_RANGE_NS) clocks.add(plane, timeNs);
    addTimeRecord(timeRecords, trigger, plane, timeNs);
  });
  const [ordered, orderedTimes] = [hits, timeRecords].map(inOrder);
  const names = group.planes.map((plane) => geometry.planes[plane].name).join(', ');
  return {
    note: `The hits of ${names} are joined to the triggers within ${toleranceNs} ns of them (--time-tolerance). ${unassigned} of ${hitCountOf(group)} meet no trigger, and are left out.`,
    group: {
      ...group,
      timing: 'triggered',
      gaps: changedGaps([group.gaps], (gap) => [times.gapOf(gap, toleranceNs)]),
      first: times.triggerFrom(group.first - toleranceNs),
      last: times.triggerFrom(group.last + toleranceNs) - 1,
      blocks: () => ordered.blocks(),
      timeBlocks: () => orderedTimes.blocks(),
    },
  };
}
