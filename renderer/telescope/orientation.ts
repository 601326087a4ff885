import type { Plane, Vector3 } from '../../common/geometry/geometry.js';
import { compose, rotationOf, transpose } from '../../common/geometry/rotation.js';

/** The plane's axis first, then the reference's. */
export const PAIRINGS = ['xx', 'xy', 'yx', 'yy'] as const;

/** Standard deviations from no correlation. */
const CONVINCING = 8;

const MOUNTINGS_DEG: Vector3[] = [
  [0, 0, 0],
  [0, 0, 90],
  [0, 0, 180],
  [0, 0, -90],
  [0, 180, 0],
  [180, 0, 0],
  [180, 0, 90],
  [180, 0, -90],
];

type Oriented = Pick<Plane, 'orientationRad' | 'orientationMode'>;

/** A map's correlation coefficient, in standard deviations of what chance gives. Bins run along x first. */
export function correlationSignificance(bins: ArrayLike<number>, columns: number): number {
  let [n, sumX, sumY, sumXx, sumYy, sumXy] = [0, 0, 0, 0, 0, 0];
  for (let bin = 0; bin < bins.length; bin++) {
    const [count, x, y] = [bins[bin], bin % columns, Math.floor(bin / columns)];
    n += count;
    sumX += count * x;
    sumY += count * y;
    sumXx += count * x * x;
    sumYy += count * y * y;
    sumXy += count * x * y;
  }
  const spread = Math.sqrt((n * sumXx - sumX ** 2) * (n * sumYy - sumY ** 2));
  return spread > 0 ? (Math.sqrt(n) * (n * sumXy - sumX * sumY)) / spread : 0;
}

export type OrientationHint = { verdict: 'unknown' | 'as stated' } | { verdict: 'different'; orientationDeg: Vector3 };

/** Compares the correlations seen, by `PAIRINGS`, with what the geometry expects, and names the mounting that fits. */
export function orientationHint(
  plane: Oriented,
  reference: Oriented,
  significances: readonly number[],
): OrientationHint {
  const agreement = (mounted: Oriented): number[] => {
    const [xx, xy, , yx, yy] = compose(transpose(rotationOf(mounted)), rotationOf(reference));
    const [s, t, u, v] = significances;
    // Per axis of the plane, and without the shortening that a tilt brings.
    return [(xx * s + xy * t) / Math.hypot(xx, xy), (yx * u + yy * v) / Math.hypot(yx, yy)];
  };
  const fitOf = (mounted: Oriented): number => Math.min(...agreement(mounted));
  const [best] = MOUNTINGS_DEG.map((orientationDeg) => {
    const orientationRad = orientationDeg.map((angle) => (angle * Math.PI) / 180) as Vector3;
    return { orientationDeg, fit: fitOf({ orientationRad, orientationMode: 'xyz' }) };
  }).sort((a, b) => b.fit - a.fit);
  if (fitOf(plane) >= Math.max(CONVINCING, best.fit / 2)) return { verdict: 'as stated' };
  return best.fit >= CONVINCING
    ? { verdict: 'different', orientationDeg: best.orientationDeg }
    : { verdict: 'unknown' };
}
