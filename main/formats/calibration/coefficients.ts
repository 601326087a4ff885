import { createHash } from 'node:crypto';
import { type Calibration, COEFFICIENT_NAMES, COEFFICIENTS } from '../../../common/geometry/calibration.js';
import { readNumber } from '../../../common/parameters/units.js';
import { InputError } from '../../../common/text/errors.js';
import { quoted } from '../input-file.js';
import { shortestFloat32 } from '../float32.js';

export type Model = Calibration['model'];

const COEFFICIENT_FORMS = "Give gain and offset, perhaps with quadratic and cubic; or Timepix's a, b, c and t";
const REQUIRED_NAMES = { polynomial: ['gain'], surrogate: COEFFICIENT_NAMES.surrogate };
const MODELS = ['polynomial', 'surrogate'] as const;

const SYNONYMS = new Map([
  ['slope', 'gain'],
  ['intercept', 'offset'],
  ['constant', 'offset'],
  ['const', 'offset'],
]);

export const coefficientNamed = (name: string): string => SYNONYMS.get(name) ?? name;

/** The models whose required coefficients are all among these names. */
export const modelsNamedBy = (names: string[]): Model[] =>
  MODELS.filter((model) => REQUIRED_NAMES[model].every((name) => names.includes(name)));

/** A fit that failed leaves no numbers, or a charge that does not rise with the ToT. */
export function isUsable(model: Model, values: ArrayLike<number>, at = 0): boolean {
  for (let place = 0; place < COEFFICIENTS; place++)
    if (!Number.isFinite(Math.fround(values[at + place]))) return false;
  return model === 'surrogate' ? values[at] > 0 : Math.max(values[at + 1], values[at + 2], values[at + 3]) > 0;
}

/** One calibration for all pixels. */
export function chipCalibration(named: Record<string, number>, place: string): Calibration {
  const names = Object.keys(named);
  const model = modelsNamedBy(names).at(0);
  if (!model)
    throw new InputError(place, `there is no calibration with only ${quoted(names.join(', '))}`, COEFFICIENT_FORMS);
  const stray = names.find((name) => !COEFFICIENT_NAMES[model].includes(name));
  if (stray !== undefined) throw new InputError(place, `${quoted(stray)} does not belong here`, COEFFICIENT_FORMS);
  const coefficients = COEFFICIENT_NAMES[model].map((name) => named[name] ?? 0);
  if (isUsable(model, coefficients)) return { model, coefficients };
  const remedy = `Give ${REQUIRED_NAMES[model][0]} above zero, and no number beyond 1e38`;
  throw new InputError(place, 'these coefficients give no charge that rises with the ToT', remedy);
}

/** Whether the text is like `gain=12.5,offset=300`, and so is no path, nor a plane with a file such as `dut=2024.csv`. */
export const isCoefficientList = (text: string): boolean =>
  /^\s*[a-z]+\s*=\s*[-+−]?\.?\d[^/\\]*$/i.test(text) && !/\.[a-z]{2,}\s*$/i.test(text);

/** From `gain=12.5,offset=300`. */
export function parseCoefficients(text: string, place: string): Calibration {
  const pairs = text.split(/[,;\s]+(?=[a-z]+\s*=)/i).map((part): [string, number] => {
    const [name, ...value] = part.split('=');
    return [coefficientNamed(name.trim().toLowerCase()), readNumber(value.join('=').trim(), place).value];
  });
  const named = Object.fromEntries(pairs);
  if (Object.keys(named).length === pairs.length) return chipCalibration(named, place);
  throw new InputError(place, 'a coefficient is given twice', 'Keep one of the two');
}

/** From `COEFFICIENTS` values for each pixel. Those that `isGiven` denies get the median of the others. */
export function pixelCalibration(model: Model, values: Float32Array, isGiven: Uint8Array): Calibration {
  const sorted = COEFFICIENT_NAMES[model].map((_, place) =>
    Float32Array.from(isGiven, (_flag, pixel) => values[COEFFICIENTS * pixel + place])
      .filter((_value, pixel) => isGiven[pixel] === 1)
      .sort(),
  );
  const coefficients = sorted.map((each) => shortestFloat32(each[each.length >> 1]));
  const varying = [...sorted.keys()].filter((place) => sorted[place][0] !== sorted[place].at(-1));
  if (varying.length === 0) return { model, coefficients };
  const bytes = Buffer.alloc(4 * varying.length * isGiven.length);
  for (let pixel = 0, at = 0; pixel < isGiven.length; pixel++) {
    for (const place of varying) {
      // Adding zero takes the sign from -0, which no text would keep.
      const value = (isGiven[pixel] ? values[COEFFICIENTS * pixel + place] : coefficients[place]) + 0;
      at = bytes.writeFloatLE(value, at);
    }
  }
  const fingerprint = createHash('sha256').update(bytes).digest('hex').slice(0, 16);
  return { model, coefficients, table: { fingerprint, varying, packed: bytes.toString('base64') } };
}
