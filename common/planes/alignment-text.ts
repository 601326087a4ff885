import type { Plane } from '../geometry/geometry.js';
import { formatFixed } from '../text/format.js';
import type { AlignmentReport, PlaneAlignment } from './alignment.js';

const DEGREES_PER_RAD = 180 / Math.PI;
const MAX_DECIMALS = 5;

/** To two digits of the error. */
export function withError(value: number, error: number): string {
  const decimals = Math.max(0, Math.min(MAX_DECIMALS, 1 - Math.floor(Math.log10(error))));
  return `${formatFixed(value, decimals)} ± ${formatFixed(error, decimals)}`;
}

export const CONSTANT_TITLES = ['x [µm]', 'y [µm]', 'z [mm]', 'Tilt x [°]', 'Tilt y [°]', 'Turn [°]'];
const CONSTANT_SCALES = [1000, 1000, 1, DEGREES_PER_RAD, DEGREES_PER_RAD, DEGREES_PER_RAD];

/** What was fitted of a plane, under the `CONSTANT_TITLES`. */
export function fittedConstants({ positionMm, orientationRad }: Plane, fit: PlaneAlignment): string[] {
  if (fit.unplacedReason) return CONSTANT_TITLES.map(() => 'not placed');
  const values = [...positionMm, ...orientationRad];
  return [...fit.positionErrorsMm, ...fit.orientationErrorsRad].map((error, at) =>
    error === null ? 'held' : withError(CONSTANT_SCALES[at] * values[at], CONSTANT_SCALES[at] * error),
  );
}

/** One sentence for each thing held and its reason, with all planes that share them. */
export function heldNotes(planes: PlaneAlignment[]): string[] {
  const all = planes.flatMap(({ name, held }) => held.map((constant) => ({ name, ...constant })));
  const sentences = all.map(({ what, why }) => {
    const names = all.filter((other) => other.what === what && other.why === why).map(({ name }) => `"${name}"`);
    return `Held for ${names.join(', ')}: ${what}, because ${why}.`;
  });
  return [...new Set(sentences)];
}

export const unplacedNames = ({ planes = [] }: AlignmentReport): string[] =>
  planes.flatMap(({ name, unplacedReason }) => (unplacedReason ? name : []));

export function unplacedNotes(planes: PlaneAlignment[]): string[] {
  return planes.flatMap(({ name, unplacedReason }) =>
    unplacedReason ? `"${name}" could not be aligned, and stays as stated. ${unplacedReason}` : [],
  );
}

/** "converged", and which DUTs that does not hold for. */
export function outcomeOf(report: AlignmentReport): string {
  const names = unplacedNames(report).map((name) => `"${name}"`);
  return names.length > 0 ? `${report.status} without ${names.join(', ')}` : report.status;
}
