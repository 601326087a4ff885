import { type Calibration, COEFFICIENTS } from '../../../common/geometry/calibration.js';
import type { Plane } from '../../../common/geometry/geometry.js';
import { InputError } from '../../../common/text/errors.js';
import { counted } from '../../../common/text/format.js';
import { isUsable, type Model, pixelCalibration } from './coefficients.js';

export type Matrix = Pick<Plane, 'name' | 'columns' | 'rows'>;

/** Collects the coefficients that a file lists, pixel by pixel. */
export class PixelRows {
  private readonly values: Float32Array;
  private readonly isListed: Uint8Array;
  private readonly isGood: Uint8Array;
  private listed = 0;
  private good = 0;

  constructor(
    private readonly model: Model,
    private readonly matrix: Matrix,
    private readonly path: string,
  ) {
    const pixels = matrix.columns * matrix.rows;
    this.values = new Float32Array(COEFFICIENTS * pixels);
    [this.isListed, this.isGood] = [new Uint8Array(pixels), new Uint8Array(pixels)];
  }

  add(column: number, row: number, coefficients: number[], line: number): void {
    const { name, columns, rows } = this.matrix;
    if (column < 0 || column >= columns || row < 0 || row >= rows) {
      const problem = `column ${column}, row ${row} is outside the ${columns} x ${rows} pixels of ${name}`;
      throw new InputError(
        `${this.path}, line ${line}`,
        problem,
        "Count from 0, and check that it is this chip's file",
      );
    }
    const pixel = row * columns + column;
    if (this.isListed[pixel]) {
      const problem = `column ${column}, row ${row} is listed twice`;
      throw new InputError(`${this.path}, line ${line}`, problem, 'Keep one of the two');
    }
    this.values.set(coefficients, COEFFICIENTS * pixel);
    this.isListed[pixel] = 1;
    this.isGood[pixel] = Number(isUsable(this.model, this.values, COEFFICIENTS * pixel));
    this.listed++;
    this.good += this.isGood[pixel];
  }

  /** Says in `notes` which pixels have no coefficients of their own. */
  finish(notes: string[]): Calibration {
    const { path, listed, good, isListed } = this;
    if (good === 0) {
      const remedy = 'List pixels with numbers for which the charge rises with the ToT';
      throw new InputError(path, 'no pixel has usable coefficients', remedy);
    }
    const lacks = [
      ...(listed < isListed.length ? [`lacks ${counted(isListed.length - listed, 'pixel')}`] : []),
      ...(good < listed ? [`has no usable fit for ${counted(listed - good, 'pixel')}`] : []),
    ];
    if (lacks.length > 0) {
      const taken = `They get the median coefficients of the other ${good}.`;
      notes.push(`${path}: the calibration of ${this.matrix.name} ${lacks.join(' and ')}. ${taken}`);
    }
    return pixelCalibration(this.model, this.values, this.isGood);
  }
}
