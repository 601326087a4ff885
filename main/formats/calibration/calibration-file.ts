import {
  type Calibration,
  COEFFICIENT_NAMES,
  COEFFICIENTS,
  coefficientsOf,
  MAX_CALIBRATED_PIXELS,
  namedCoefficients,
} from '../../../common/geometry/calibration.js';
import { InputError } from '../../../common/text/errors.js';
import { shortestFloat32 } from '../float32.js';
import { readText } from '../toml/setup-files.js';
import { parseCalibrationTable } from './calibration-table.js';
import type { Matrix } from './pixel-rows.js';
import { isTimepix3Name, parseTimepix3Calibration } from './timepix3-file.js';

const MAX_FILE_BYTES = 128e6;
const MAX_REMEMBERED = 12;

/** Every change of a setup reads its files again, on the thread that must stay free to ramp down. */
const remembered = new Map<string, { text: string; calibration: Calibration; notes: string[] }>();

/** From the text of a calibration file. What is assumed or passed over is added to `notes`. */
export function parseCalibration(text: string, path: string, matrix: Matrix, notes: string[]): Calibration {
  const { name, columns, rows } = matrix;
  if (columns * rows > MAX_CALIBRATED_PIXELS) {
    const problem = `${name} has more than the ${MAX_CALIBRATED_PIXELS} pixels that a table may have`;
    throw new InputError(path, problem, 'Give one gain and offset for the chip');
  }
  const key = JSON.stringify([path, name, columns, rows]);
  let known = remembered.get(key);
  if (known?.text !== text) {
    const ownNotes: string[] = [];
    const parse = isTimepix3Name(path) ? parseTimepix3Calibration : parseCalibrationTable;
    known = { text, calibration: parse(text, path, matrix, ownNotes), notes: ownNotes };
    if (remembered.size === MAX_REMEMBERED) remembered.clear();
    remembered.set(key, known);
  }
  notes.push(...known.notes);
  return known.calibration;
}

export const readCalibration = (path: string, matrix: Matrix, notes: string[]): Calibration =>
  parseCalibration(readText(path, { maxBytes: MAX_FILE_BYTES, what: 'a calibration' }), path, matrix, notes);

/** The text that `parseCoefficients` takes. */
export const formatCoefficients = (calibration: Calibration): string =>
  Object.entries(namedCoefficients(calibration))
    .map(([name, value]) => `${name}=${value}`)
    .join(',');

/** Of a calibration with a table, the file that gives the same again. */
export function formatCalibration(calibration: Calibration, { columns }: Matrix): string {
  const names = COEFFICIENT_NAMES[calibration.model];
  const named = namedCoefficients(calibration);
  const places = [...names.keys()].filter((at) => names[at] in named || calibration.table!.varying.includes(at));
  const values = coefficientsOf(calibration);
  const lines = [['column', 'row', ...places.map((place) => names[place])].join()];
  for (let pixel = 0; pixel < values.length / COEFFICIENTS; pixel++) {
    const cells = places.map((place) => shortestFloat32(values[COEFFICIENTS * pixel + place]));
    lines.push(`${pixel % columns},${Math.floor(pixel / columns)},${cells.join()}`);
  }
  return `${lines.join('\n')}\n`;
}
