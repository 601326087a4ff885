import { z } from 'zod';

export const COEFFICIENTS = 4;

/**
 * Turns a hit's charge as it is read out, x, into electrons, q. `polynomial`: q = a + b x + c x² + d x³.
 * `surrogate`, as for Timepix: x = a q + b − c / (q − d).
 */
export const calibrationSchema = z.strictObject({
  model: z.enum(['polynomial', 'surrogate']),
  /** a, b, c and d for the chip; or for each pixel in turn, by row * columns + column. */
  coefficients: z.array(z.number()).min(COEFFICIENTS),
});
export type Calibration = z.output<typeof calibrationSchema>;

/** `COEFFICIENTS` for the chip, or as many for each pixel. */
export const coefficientsOf = ({ coefficients }: Calibration): Float32Array => Float32Array.from(coefficients);
