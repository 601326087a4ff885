import type { Calibration } from '../../../../common/geometry/calibration.js';
import type { Plane } from '../../../../common/geometry/geometry.js';
import { type Region, withRegion } from '../../../../common/geometry/named-regions.js';
import { InputError } from '../../../../common/text/errors.js';
import { parseCalibration } from '../../../formats/calibration/calibration-file.js';
import { chipCalibration } from '../../../formats/calibration/coefficients.js';
import type { PlaneValues } from '../../../formats/planes/plane-schema.js';
import type { KeyPath } from '../../../formats/toml/problems.js';
import type { Reading } from '../../../formats/toml/reading.js';

function reported<Value>(keys: KeyPath, { report }: Reading, read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    report(keys, error.problem, error.remedy);
    return undefined;
  }
}

function readCalibration(plane: Plane, values: PlaneValues, reading: Reading): Calibration | undefined {
  const { calibration: named, calibrationFile: path } = values;
  const [chipKeys, fileKeys] = ['calibration', 'calibration_file'].map((key) => ['planes', plane.name, key]);
  if (path === undefined) return named && reported(chipKeys, reading, () => chipCalibration(named, ''));
  if (named) reading.report(chipKeys, 'the plane has a calibration_file too', 'Keep one of the two');
  return reading.files.read(fileKeys, path, (text) => parseCalibration(text, path, plane, reading.notes));
}

/** With the regions and the calibration that its table gives. */
export function withConstants(plane: Plane, values: PlaneValues, reading: Reading): Plane {
  let regions: Region[] = [];
  for (const [name, shape] of Object.entries(values.regions ?? {})) {
    const text = typeof shape === 'string' ? shape : JSON.stringify(shape);
    const keys = ['planes', plane.name, 'regions', name];
    regions = reported(keys, reading, () => withRegion(regions, name, text, plane, '')) ?? regions;
  }
  const calibration = readCalibration(plane, values, reading);
  if (plane.eta && !plane.isDut)
    reading.notes.push(`The η curves of ${plane.name} have no effect, since it is no DUT.`);
  return { ...plane, ...(regions.length > 0 && { regions }), ...(calibration && { calibration }) };
}
