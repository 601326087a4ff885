import { z } from 'zod';
import { MAX_PIXELS_PER_SIDE } from '../geometry/geometry.js';
import { count, quantity } from '../parameters/parameters.js';

export const MAX_BIAS_DACS = 64;

const bitFieldSchema = z.strictObject({
  shift: count(0, 31, 'Position of its lowest bit in the hit word'),
  bits: count(1, 20, 'Its width'),
});

const counterFieldSchema = bitFieldSchema.extend({
  binNs: quantity('ns', 0.1, 1e4, 'One step of the counter'),
  isGray: z.boolean().describe('It is Gray-coded').default(false),
});

const hitWordSchema = z.strictObject({
  column: bitFieldSchema,
  row: bitFieldSchema,
  time: counterFieldSchema,
  /** Time over threshold; absent on binary chips. */
  tot: counterFieldSchema.optional(),
});
export type HitWordLayout = z.output<typeof hitWordSchema>;

/** Gives code * step. */
const voltageDacSchema = z.strictObject({
  bits: count(1, 24, 'Its width'),
  stepV: quantity('V', 1e-7, 1, 'One step'),
  minV: quantity('V', 0, 100, 'The least that may be set'),
  maxV: quantity('V', 0, 100, 'The most that may be set'),
  defaultV: quantity('V', 0, 100, 'What a setup gets if it names none'),
});
export type VoltageDac = z.output<typeof voltageDacSchema>;

const biasDacSchema = z.strictObject({
  name: z.string().regex(/^[A-Za-z]\w*$/),
  bits: count(1, 24, 'Its width'),
  default: count(0, 2 ** 24 - 1, 'What a setup gets if it names none'),
  help: z.string(),
  role: z.enum(['amplifier', 'feedback', 'comparator', 'trim-strength']).optional(),
});
export type BiasDac = z.output<typeof biasDacSchema>;

/** For the emulator only; at the default DACs and the working bias. */
const responseSchema = z.strictObject({
  gainV: quantity('V', 1e-4, 10, 'Pulse height of 1000 electrons'),
  injectionElectronsPerVolt: quantity(undefined, 1, 1e6, 'Charge of an injected pulse'),
  noiseElectrons: quantity(undefined, 0.1, 1e4, "Sigma of a pixel's noise"),
  dispersionElectrons: quantity(undefined, 0, 1e4, 'Sigma of the untrimmed thresholds'),
  trimRangeV: quantity('V', 0, 1, 'How far the highest trim raises a threshold at full trim strength'),
  signalElectrons: quantity(undefined, 1, 1e6, 'Most probable charge at normal incidence'),
  depletionMm: quantity('mm', 1e-4, 1, 'Depleted depth'),
  diffusionMm: quantity('mm', 0, 1, 'Sigma of the charge cloud'),
  deadTimeNs: quantity('ns', 0, 1e6, 'A pixel is blind for this long after a hit'),
  timeWalkNs: quantity('ns', 0, 1e4, 'Delay of a pulse that just reaches the threshold'),
  timeJitterNs: quantity('ns', 0, 1e4, 'Sigma of the hit time, without time walk and binning'),
});
export type ChipResponse = z.output<typeof responseSchema>;

const polarity = z.enum(['positive', 'negative']);
const pitch = quantity('mm', 1e-4, 100, 'Pixel pitch');

/** A kind of sensor, as a file in resources/chips describes it. */
export const chipSchema = z.strictObject({
  name: z.string().min(1),
  title: z.string(),
  columns: count(1, MAX_PIXELS_PER_SIDE, 'Pixels along x'),
  rows: count(1, MAX_PIXELS_PER_SIDE, 'Pixels along y'),
  pitchMm: z.tuple([pitch, pitch]).meta({ unit: 'mm' }),
  materialBudget: quantity(undefined, 0, 1, 'x / X0 of the sensor and its carrier'),
  hitWord: hitWordSchema,
  /** Of the pulses. Negative: thresholds lie below the baseline, and a higher voltage is a lower threshold. */
  thresholdPolarity: polarity,
  threshold: voltageDacSchema,
  baseline: voltageDacSchema,
  injection: voltageDacSchema,
  /** In the order of their registers. */
  dacs: z.array(biasDacSchema).max(MAX_BIAS_DACS),
  trimBits: count(0, 7, "Width of a pixel's trim; a higher code raises its threshold"),
  /** Voltages and currents are magnitudes. */
  bias: z.strictObject({
    polarity,
    workingV: quantity('V', 0, 2000, 'The usual working point'),
    maxV: quantity('V', 0, 2000, 'The most that a sensor may be given'),
    maxLeakageA: quantity('A', 0, 1, 'The most that a sensor may draw'),
  }),
  response: responseSchema,
});
export type Chip = z.output<typeof chipSchema> & {
  /** Another program sets it and reads it out: only its matrix, material and bias limits mean anything. */
  isExternal?: boolean;
};

export const VOLTAGE_DACS = ['threshold', 'baseline', 'injection'] as const;

export function dacCode(dac: VoltageDac, voltageV: number): number {
  return Math.round(voltageV / dac.stepV);
}

export function dacVoltageV(dac: VoltageDac, code: number): number {
  return Number((code * dac.stepV).toPrecision(12));
}

/** How high a pulse must be to fire. Not positive if the threshold is on the wrong side of the baseline. */
export function thresholdHeightV(chip: Chip, thresholdV: number, baselineV: number): number {
  return chip.thresholdPolarity === 'positive' ? thresholdV - baselineV : baselineV - thresholdV;
}
