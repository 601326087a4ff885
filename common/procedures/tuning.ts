import { z } from 'zod';
import { count, quantity } from '../parameters/parameters.js';
import { poissonInterval } from '../statistics/poisson.js';

const plane = z.string().min(1).describe('The plane; by default the device under test').optional();
const injection = {
  pulses: count(10, 10_000, 'Pulses into each pixel at each step').default(50),
  steps: count(8, 100, 'Steps of the injection').default(30),
};

export const tuningRequestSchema = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.literal('noise'),
    plane,
    durationS: quantity('s', 0.1, 3600, 'How long to count').default(5),
    maxRateHz: quantity('Hz', 0.001, 1e7, 'Pixels above this rate are proposed for the mask').default(10),
  }),
  z.strictObject({
    kind: z.literal('s-curves'),
    plane,
    ...injection,
    fromV: quantity('V', 0, 100, 'The lowest injection; found by itself if not given').optional(),
    toV: quantity('V', 0, 100, 'The highest injection; likewise').optional(),
    column: count(0, 32_767, 'With a row, inject into this pixel alone').optional(),
    row: count(0, 32_767, 'With a column, inject into this pixel alone').optional(),
  }),
  z.strictObject({
    kind: z.literal('trim'),
    plane,
    ...injection,
    thresholdV: quantity('V', 1e-4, 100, 'The target threshold, as injection; by default the present mean').optional(),
    noiseHz: quantity('Hz', 0.001, 1e4, 'In its place, the target noise rate per pixel').optional(),
    strength: count(1, 2 ** 24 - 1, "The trim strength's DAC code; by default what suits the dispersion").optional(),
  }),
  z.strictObject({
    kind: z.literal('iv'),
    device: z.string().min(1).describe('The bias supply; by default the first').optional(),
    toV: quantity('V', -1100, 1100, 'The last voltage, with its sign; by default the working point').optional(),
    stepV: quantity('V', 0.01, 100, 'From one voltage to the next').default(5),
    settleS: quantity('s', 0, 600, 'The wait at each voltage').default(0.5),
  }),
  z.strictObject({
    kind: z.literal('timing'),
    durationS: quantity('s', 0.1, 3600, 'How long to take beam').default(5),
  }),
]);
export type TuningRequest = z.output<typeof tuningRequestSchema>;
export type TuningKind = TuningRequest['kind'];
export type RequestOf<Kind extends TuningKind> = Extract<TuningRequest, { kind: Kind }>;

export const TUNINGS: Record<TuningKind, { title: string; does: string }> = {
  noise: { title: 'Noise scan', does: "Counts each pixel's hits without beam, and proposes a mask" },
  's-curves': { title: 'S-curves', does: "Injects pulses without beam, and fits each pixel's threshold and noise" },
  trim: { title: 'Trimming', does: 'Equalises the thresholds at a target, and verifies them with new S-curves' },
  iv: { title: 'IV curve', does: 'Steps the bias up from zero, and stops at the current limit' },
  timing: { title: 'Timing-in', does: "Measures each plane's time against the scintillators, in the beam" },
};

/** A request's numbers by their names in forms and on the command line, which are without the unit. */
export function tuningFields(kind: TuningKind): { key: string; name: string; schema: z.ZodType }[] {
  const { shape } = tuningRequestSchema.options.find((option) => option.shape.kind.value === kind)!;
  const nameOf = (key: string): string =>
    key.replace(/(Hz|V|S)$/, '').replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
  return Object.entries<z.ZodType>(shape).flatMap(([key, schema]) =>
    key === 'kind' ? [] : { key, name: nameOf(key), schema },
  );
}

/** Pixels are listed by row * columns + column. */
export interface Matrix {
  columns: number;
  rows: number;
}

export interface NoiseResult extends Matrix {
  kind: 'noise';
  exposureS: number;
  /** Null for pixels that are masked already. */
  hits: (number | null)[];
}

export interface Spread {
  meanV: number;
  rmsV: number;
}

/** In volts of injection. Values are null where a pixel was masked, was not pulsed, or could not be fitted. */
export interface Thresholds {
  thresholdV: (number | null)[];
  thresholdErrorV: (number | null)[];
  noiseV: (number | null)[];
  fitted: number;
  failed: number;
  /** Over the fitted pixels. */
  threshold: Spread;
  noise: Spread;
}

export interface SCurveResult extends Matrix, Thresholds {
  kind: 's-curves';
  injectionsV: number[];
  pulses: number;
  collectingS: number;
  fittingS: number;
}

export interface TrimResult extends Matrix {
  kind: 'trim';
  before: Thresholds;
  /** Measured anew, with the trims in the chip. */
  after: SCurveResult;
  targetV: number;
  /** Per pixel, measured with the trims in the chip; null unless it was the target. */
  noiseHz: number | null;
  trims: number[];
  maxTrim: number;
  /** What goes with the trims: the global threshold and the trim strength. */
  changes: { path: string; value: string }[];
}

export interface IvResult {
  kind: 'iv';
  points: { voltageV: number; currentA: number }[];
  complianceA: number;
  /** `near-limit`: it stopped before the supply's limit. `tripped`: the supply reached it, and is off. */
  end: 'last-voltage' | 'near-limit' | 'tripped';
}

export interface TimingResult {
  kind: 'timing';
  planes: {
    name: string;
    offsetNs: number;
    /** Null without a peak. */
    peak: { meanNs: number; errorNs: number; sigmaNs: number; proposedOffsetNs: number } | null;
  }[];
}

export type TuningResult = NoiseResult | SCurveResult | TrimResult | IvResult | TimingResult;

export interface TuningAcceptance {
  by: string;
  atMs: number;
  versionBefore: number;
  /** The parameters that it set. */
  paths: string[];
  /** Of a noise scan: the edit that masked its pixels, and the limit and the mask that were chosen. */
  maskEdit: number | null;
  maxRateHz?: number;
  mask?: 'chip' | 'analysis';
  /** Earlier acceptances that it had replaced, and that have been rolled back since; the newest first. */
  rolledBackBeneath?: { id: number; versionBefore: number }[];
}

export interface TuningHeader {
  id: number;
  title: string;
  request: TuningRequest;
  status: 'running' | 'complete' | 'failed' | 'aborted' | 'interrupted';
  problem: string | null;
  author: string;
  mode: 'LIVE' | 'SIMULATION';
  setupName: string;
  /** The version that it began with, and went back to. */
  setupVersion: number;
  /** The plane that it is about, and that sensor's serial. */
  plane: string | null;
  serial: string | null;
  startedAtMs: number;
  runs: number[];
  /** Null until its proposal is accepted, and again after a roll-back. */
  accepted: TuningAcceptance | null;
}

export interface Tuning extends TuningHeader {
  /** An IV curve has one while it grows. */
  result: TuningResult | null;
}

/** Of a noise scan: the rate above which pixels were masked, or else are proposed to be. */
export function maskLimitHzOf({ accepted, request }: TuningHeader): number | undefined {
  return request.kind === 'noise' ? (accepted?.maxRateHz ?? request.maxRateHz) : undefined;
}

/** Pixels whose rate is above the limit by more than its error, the noisiest first. */
export function noisyPixels({ hits, exposureS }: NoiseResult, maxRateHz: number): number[] {
  const limit = maxRateHz * exposureS;
  let least = Math.floor(limit) + 1;
  while (poissonInterval(least)[0] <= limit) least += Math.ceil(Math.sqrt(least) / 20);
  return [...hits.keys()].filter((pixel) => (hits[pixel] ?? 0) >= least).sort((a, b) => hits[b]! - hits[a]!);
}
