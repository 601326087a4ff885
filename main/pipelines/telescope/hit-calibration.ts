import { type Calibration, COEFFICIENTS, coefficientsOf } from '../../../common/geometry/calibration.js';

/** A plane's calibration as the kernels apply it. Mirrors `hit_charge` in `shaders/telescope/cluster.wgsl`. */
export class HitCalibration {
  readonly coefficients: Float32Array;
  /** From one pixel's coefficients to the next one's; 0 if all share them. */
  readonly stride: number;
  readonly isSurrogate: boolean;

  constructor(calibration: Calibration) {
    this.coefficients = coefficientsOf(calibration);
    this.stride = this.coefficients.length > COEFFICIENTS ? COEFFICIENTS : 0;
    this.isSurrogate = calibration.model === 'surrogate';
  }

  electrons(pixel: number, readOut: number): number {
    const at = pixel * this.stride;
    const a = this.coefficients[at];
    const b = this.coefficients[at + 1];
    const c = this.coefficients[at + 2];
    const d = this.coefficients[at + 3];
    if (!this.isSurrogate) return a + readOut * (b + readOut * (c + readOut * d));
    const above = readOut - b - a * d;
    return d + (above + Math.sqrt(Math.max(0, above * above + 4 * a * c))) / (2 * a);
  }
}

const made = new WeakMap<Calibration, HitCalibration>();

/** An alignment makes many models of one plane, whose table may be megabytes long. */
export function hitCalibrationOf(calibration: Calibration): HitCalibration {
  if (!made.has(calibration)) made.set(calibration, new HitCalibration(calibration));
  return made.get(calibration)!;
}
