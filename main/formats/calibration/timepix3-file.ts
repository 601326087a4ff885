import type { Calibration } from '../../../common/geometry/calibration.js';
import { InputError } from '../../../common/text/errors.js';
import { quoted } from '../input-file.js';
import { type Matrix, PixelRows } from './pixel-rows.js';

const SIDE = 256;
/** Corryvreckan takes the test pulses' capacitor for 3 fF. */
const ELECTRONS_PER_MV = 18.724527;

/** Corryvreckan finds the file by this name. An exported setup adds a fingerprint to it. */
export const isTimepix3Name = (path: string): boolean => /_cal_tot(-\w+)?\.txt$/i.test(path);

/**
 * The ToT calibration of Corryvreckan's EventLoaderTimepix3: column, row, a, b, c and t for millivolts. As there, only
 * lines that begin with a digit count, and their order alone says which pixel each is for.
 */
export function parseTimepix3Calibration(text: string, path: string, matrix: Matrix, notes: string[]): Calibration {
  const lines = text.split('\n').flatMap((content, index) => (/^\d/.test(content) ? { content, line: index + 1 } : []));
  if (matrix.columns !== SIDE || matrix.rows !== SIDE || lines.length !== SIDE * SIDE) {
    const problem = `it has ${lines.length} lines of numbers, and ${matrix.name} has ${matrix.columns} x ${matrix.rows} pixels`;
    const remedy = `A Timepix3 calibration of this name needs ${SIDE} x ${SIDE} of both. Rename a table of another kind`;
    throw new InputError(path, problem, remedy);
  }
  const rows = new PixelRows('surrogate', matrix, path);
  let misplaced = 0;
  for (const [pixel, { content, line }] of lines.entries()) {
    const words = content.trim().split(/\s+/).slice(0, 6);
    if (words.length < 6 || words.some((word) => Number.isNaN(Number(word)) && !/^[-+]?(nan|inf)$/i.test(word))) {
      const remedy = 'Give column, row, a, b, c and t, with blanks between them';
      throw new InputError(`${path}, line ${line}`, `${quoted(content)} is not six numbers`, remedy);
    }
    const [column, row, a, b, c, t] = words.map(Number);
    if (row * SIDE + column !== pixel) misplaced++;
    const inElectrons = [a / ELECTRONS_PER_MV, b, c * ELECTRONS_PER_MV, t * ELECTRONS_PER_MV];
    rows.add(pixel % SIDE, Math.floor(pixel / SIDE), inElectrons, line);
  }
  notes.push(`${path} is read as Corryvreckan's Timepix3 calibration, with ${ELECTRONS_PER_MV.toFixed(2)} e per mV.`);
  if (misplaced > 0) {
    const order = 'As in Corryvreckan, the lines count as row 0 from column 0 to 255, then row 1, and so on.';
    notes.push(`${path}: ${misplaced} lines name another pixel than their place does. ${order}`);
  }
  return rows.finish(notes);
}
