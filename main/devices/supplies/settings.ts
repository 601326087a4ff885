import { z } from 'zod';
import { count, quantity } from '../../../common/parameters/parameters.js';

/** Gives a parameter more to say about itself, keeping its unit and description. */
function marked<Schema extends z.ZodType>(schema: Schema, marks: { isLive?: true; isExpert?: true }): Schema {
  return schema.meta({ ...schema.meta(), ...marks });
}

/** What every SCPI instrument has. */
export const linkShape = {
  host: z.string().min(1).describe("The instrument's host name or address").default('127.0.0.1'),
  port: count(1, 65535, 'Its TCP port').default(5025),
  timeoutS: quantity('s', 0.01, 60, 'How long a reply may take before the link is opened anew').default(2),
};

const rampRate = quantity('V/s', 0.001, 1e4, 'How fast the voltage changes at most');
const rampStep = quantity('V', 0.001, 20, 'The largest change of voltage at one time');

/** What every bias supply has. */
export const biasSchema = z.strictObject({
  ...linkShape,
  planes: z.array(z.string()).describe('The planes that it biases; all of them if empty').default([]),
  voltageV: marked(quantity('V', -1100, 1100, 'The bias voltage to work at, with its sign'), { isLive: true }).default(
    0,
  ),
  complianceA: marked(quantity('A', 1e-9, 1.05, 'The current limit; reaching it is a trip'), {
    isLive: true,
    isExpert: true,
  }).default(1e-6),
  rampRateVPerS: marked(rampRate, { isLive: true, isExpert: true }).default(5),
  rampStepV: marked(rampStep, { isLive: true, isExpert: true }).default(1),
});
export type BiasSettings = z.output<typeof biasSchema>;

export const TERMINALS = ['front', 'rear'] as const;
export type Terminals = (typeof TERMINALS)[number];

/** These keys have no value by default, so a stored setup that lacks them means the same as a new one. */
export const keithleySchema = biasSchema.extend({
  terminals: marked(z.enum(TERMINALS).describe('Where the sensor is plugged in; if not set, they are left as found'), {
    isExpert: true,
  }).optional(),
  overvoltageV: marked(
    quantity(
      'V',
      0,
      1100,
      "The instrument's own voltage limit, rounded up to its steps; the lowest max_bias if not set",
    ),
    { isExpert: true },
  ).optional(),
});
export type KeithleySettings = z.output<typeof keithleySchema>;

export const LV_CHANNELS = [1, 2, 3, 4] as const;

const lvVoltage = (channel: number): z.ZodOptional<z.ZodNumber> =>
  marked(quantity('V', 0, 32, `Channel ${channel}'s voltage; without one the channel is left alone`), {
    isLive: true,
    isExpert: true,
  }).optional();

const lvCompliance = (channel: number): z.ZodDefault<z.ZodNumber> =>
  marked(quantity('A', 0.001, 10, `Channel ${channel}'s current limit`), { isLive: true, isExpert: true }).default(1);

export const lowVoltageSchema = z.strictObject({
  ...linkShape,
  planes: z.array(z.string()).describe('The planes that it powers; all of them if empty').default([]),
  voltage1V: lvVoltage(1),
  voltage2V: lvVoltage(2),
  voltage3V: lvVoltage(3),
  voltage4V: lvVoltage(4),
  compliance1A: lvCompliance(1),
  compliance2A: lvCompliance(2),
  compliance3A: lvCompliance(3),
  compliance4A: lvCompliance(4),
  maxVoltageV: marked(quantity('V', 0, 32, 'No channel may be set higher'), { isExpert: true }).default(5.5),
  rampRateVPerS: marked(rampRate, { isLive: true, isExpert: true }).default(10),
  rampStepV: marked(rampStep, { isLive: true, isExpert: true }).default(1),
  commandGapS: quantity('s', 0, 1, 'A pause after each write, for an instrument that needs one').default(0.05),
});
export type LowVoltageSettings = z.output<typeof lowVoltageSchema>;
