import type { Plane } from '../../../../common/geometry/geometry.js';
import { parameterText } from '../../../../common/parameters/parameter-text.js';
import type { OutOfStep, Stretch } from '../../../../common/planes/synchronisation.js';
import type { FollowedStretch } from './step-follower.js';

const LISTED_STRETCHES = 6;

/** The plane whose numbering the others are held to: the reference if it takes part in tracks, else the first that does. */
export function anchorAmong(planes: Plane[], indices: number[]): number | undefined {
  const tracking = indices.filter((index) => !planes[index].isDut);
  return tracking.find((index) => planes[index].isReference) ?? tracking.at(0);
}

/** Positions agree best between neighbours. */
export function nearestOf(planes: Plane[], candidates: number[], plane: number): number {
  const distanceMm = (index: number): number => Math.abs(planes[index].positionMm[2] - planes[plane].positionMm[2]);
  return candidates.reduce((nearest, index) => (distanceMm(index) < distanceMm(nearest) ? index : nearest));
}

export const isInStep = (stretches: FollowedStretch[]): boolean => stretches.every(({ offset }) => offset === 0);

/** With the offset that was `given` beforehand. Trigger numbers become the plane's own, and times stay as in the results. */
export function ownStretches(
  stretches: FollowedStretch[],
  unit: OutOfStep['unit'],
  given: number,
  origin = 0,
): Stretch[] {
  const own = (key: number): number | null =>
    Number.isFinite(key) ? Math.round(unit === 'ns' ? key : key - given + origin) : null;
  return stretches.map(({ from, to, offset }) => ({
    from: own(from),
    to: own(to),
    offset: offset === null ? null : offset + given,
  }));
}

/** Planes behind one readout have the same offsets, and are named together. */
export function mergedFindings(findings: OutOfStep[]): { finding: OutOfStep; planes: string[] }[] {
  const offsetsOf = ({ unit, stretches }: OutOfStep): string =>
    JSON.stringify([unit, stretches.map(({ offset }) => offset)]);
  return [...new Set(findings.map(offsetsOf))].map((offsets) => {
    const alike = findings.filter((finding) => offsetsOf(finding) === offsets);
    return { finding: alike[0], planes: alike.map(({ plane }) => plane) };
  });
}

function offsetText(offset: number, unit: OutOfStep['unit']): string {
  return `${offset > 0 ? '+' : ''}${offset}${unit === 'ns' ? ' ns' : ''}`;
}

function stretchText({ from, to, offset }: Stretch, unit: OutOfStep['unit']): string {
  const place = (key: number): string =>
    unit === 'ns' ? parameterText(Number(key.toPrecision(7)), 'ns') : `trigger ${key}`;
  const last = to === null ? null : place(unit === 'ns' ? to : to - 1);
  let where = last ? ` up to ${last}` : '';
  if (from !== null) where = ` from ${place(from)} ${last ? `to ${last}` : 'on'}`;
  return `${offset === null ? 'no offset that fits' : `an offset of ${offsetText(offset, unit)}`}${where}`;
}

/** One sentence on the `planes` that share this finding. */
export function describeOutOfStep({ against, unit, stretches }: OutOfStep, planes: string[]): string {
  const listed = stretches.slice(0, LISTED_STRETCHES).map((stretch) => stretchText(stretch, unit));
  const more =
    stretches.length > LISTED_STRETCHES ? `, and ${stretches.length - LISTED_STRETCHES} further changes` : '';
  const keys = unit === 'ns' ? 'times' : 'trigger numbers';
  const [verb, whose] = planes.length > 1 ? ['are', 'their'] : ['is', 'its'];
  return `${planes.join(', ')} ${verb} out of step with ${against}: judging by the hits, ${whose} ${keys} need ${listed.join(', then ')}${more}.`;
}
