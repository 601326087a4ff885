import { z } from 'zod';

export const COEFFICIENTS = 4;
/** A table of as many pixels has up to 22 MB as text. */
export const MAX_CALIBRATED_PIXELS = 2 ** 20;

/** The coefficients that differ from pixel to pixel. */
const pixelTableSchema = z.strictObject({
  /** Tells tables apart, also where `packed` is left out. */
  fingerprint: z.string(),
  /** Their places among the four. */
  varying: z
    .array(
      z
        .int()
        .min(0)
        .max(COEFFICIENTS - 1),
    )
    .min(1)
    .max(COEFFICIENTS),
  /** Base64 of their little-endian float32 values, pixel by pixel. What is sent often leaves it out. */
  packed: z.base64().optional(),
});

/**
 * Turns a hit's charge as it is read out, x, into electrons, q. `polynomial`: q = a + b x + c x² + d x³.
 * `surrogate`, as for Timepix: x = a q + b − c / (q − d).
 */
export const calibrationSchema = z.strictObject({
  model: z.enum(['polynomial', 'surrogate']),
  /** a, b, c and d of the chip. Beside a table they are the pixels' medians. */
  coefficients: z.array(z.number()).length(COEFFICIENTS),
  table: pixelTableSchema.optional(),
});
export type Calibration = z.output<typeof calibrationSchema>;

/** What users call each model's four coefficients. */
export const COEFFICIENT_NAMES = {
  polynomial: ['offset', 'gain', 'quadratic', 'cubic'],
  surrogate: ['a', 'b', 'c', 't'],
} satisfies Record<Calibration['model'], string[]>;

/** `COEFFICIENTS` for the chip, or as many for each pixel in turn, by row * columns + column. */
export function coefficientsOf({ coefficients, table }: Calibration): Float32Array {
  if (!table) return Float32Array.from(coefficients);
  if (table.packed === undefined) throw new Error(`The calibration table ${table.fingerprint} has been left out`);
  const { varying } = table;
  const bytes = new DataView(z.util.base64ToUint8Array(table.packed).buffer);
  const values = new Float32Array(COEFFICIENTS * Math.floor(bytes.byteLength / 4 / varying.length));
  for (let start = 0, at = 0; start < values.length; start += COEFFICIENTS) {
    for (let place = 0; place < COEFFICIENTS; place++) values[start + place] = coefficients[place];
    for (const place of varying) values[start + place] = bytes.getFloat32(4 * at++, true);
  }
  return values;
}

export function isSameCalibration(one: Calibration | undefined, other: Calibration | undefined): boolean {
  const [first, second] = [one, other].map((each) => [each?.model, each?.coefficients, each?.table?.fingerprint]);
  return JSON.stringify(first) === JSON.stringify(second);
}

/** The coefficients by name, without those that are zero and may be left out. */
export function namedCoefficients({ model, coefficients }: Calibration): Record<string, number> {
  const named = COEFFICIENT_NAMES[model].map((name, place): [string, number] => [name, coefficients[place]]);
  return Object.fromEntries(named.filter(([name, value]) => value !== 0 || model === 'surrogate' || name === 'gain'));
}
