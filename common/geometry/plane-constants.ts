import { InputError } from '../text/errors.js';
import { type Calibration, isSameCalibration } from './calibration.js';
import type { Geometry, Plane } from './geometry.js';
import { rotationOf } from './rotation.js';

/** Charge sharing changes so little within this that an η curve still holds. */
const MAX_ETA_TILT_CHANGE_DEG = 1;

/** Without the values of a per-pixel calibration, which have megabytes. */
export function withoutTable(plane: Plane): Plane {
  const { calibration } = plane;
  if (!calibration?.table) return plane;
  const { fingerprint, varying } = calibration.table;
  return { ...plane, calibration: { ...calibration, table: { fingerprint, varying } } };
}

export const withoutTables = (geometry: Geometry): Geometry => ({
  ...geometry,
  planes: geometry.planes.map(withoutTable),
});

/** Puts back what `withoutTables` has left out, from planes that have the same calibrations. */
export function withTablesOf(geometry: Geometry, known: Plane[]): Geometry {
  const planes = geometry.planes.map((plane) => {
    const { name, calibration } = plane;
    if (!calibration?.table || calibration.table.packed !== undefined) return plane;
    const whole = known.find((other) => isSameCalibration(other.calibration, calibration));
    if (whole) return { ...plane, calibration: whole.calibration };
    throw new InputError(`calibration of "${name}"`, 'its table is missing', 'Give the calibration file anew');
  });
  return { ...geometry, planes };
}

/** Without curves, the key is absent. */
export function withEta(plane: Plane, eta: Plane['eta']): Plane {
  const changed = { ...plane, eta };
  if (!eta?.some(({ length }) => length > 0)) delete changed.eta;
  return changed;
}

/** What keeps the η curves of one plane from holding for the same plane later; undefined if they hold. */
export function etaObstacle(then: Plane, now: Plane): string | undefined {
  if (!isSameCalibration(then.calibration, now.calibration)) return 'its calibration has changed';
  // The beam's direction as the plane sees it.
  const [before, after] = [then, now].map((plane) => rotationOf(plane).slice(6));
  const cosine = before[0] * after[0] + before[1] * after[1] + before[2] * after[2];
  const changeDeg = (Math.acos(Math.min(1, cosine)) * 180) / Math.PI;
  return changeDeg > MAX_ETA_TILT_CHANGE_DEG ? `its tilt has changed by ${changeDeg.toFixed(1)}°` : undefined;
}

/** `now`, without its η curves if those of `then` no longer hold. */
export function withValidEta(then: Plane, now: Plane, notes: string[] = []): Plane {
  const obstacle = now.eta && etaObstacle(then, now);
  if (!obstacle) return now;
  notes.push(`The η correction of "${now.name}" is dropped, since ${obstacle}. Learn it anew with --eta.`);
  return withEta(now, undefined);
}

export function withCalibration(plane: Plane, calibration: Calibration | undefined, notes: string[]): Plane {
  const changed = { ...plane, calibration };
  if (!calibration) delete changed.calibration;
  return withValidEta(plane, changed, notes);
}
