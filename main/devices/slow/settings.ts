import { z } from 'zod';
import { count, quantity } from '../../../common/parameters/parameters.js';
import { linkShape } from '../supplies/settings.js';

/** One header that ends in a question mark, and its arguments: nothing that could carry a command along. */
const SINGLE_QUERY = /^:?[a-z]\w*(:\w+)*\?( [\w ,.()@:"'+-]+)?$/i;

const query = z
  .string()
  .regex(SINGLE_QUERY, 'Write one query, such as MEAS:TEMP? (@101)')
  .describe('The SCPI query that gives the value');

const readingShape = {
  ...linkShape,
  identity: z
    .string()
    .regex(/^[ -~]*$/, 'Use plain ASCII')
    .describe("Text that the instrument's *IDN? reply must contain")
    .default(''),
  title: z.string().describe("The reading's name on screen; the device's name if empty").default(''),
  planes: z.array(z.string()).describe('The planes that the reading is about').default([]),
  field: count(1, 100, 'Which of the comma-separated numbers of the reply to take').default(1),
  scale: quantity(undefined, -1e15, 1e15, "The reply is multiplied by this, to give the reading's unit").default(1),
  offset: quantity(undefined, -1e15, 1e15, "Added after scaling, in the reading's unit").default(0),
};

const limit = (unit: string | undefined, side: string): z.ZodOptional<z.ZodNumber> =>
  quantity(unit, -1e15, 1e15, `A reading ${side} this warns`)
    .meta({ unit, description: `A reading ${side} this warns`, isLive: true })
    .optional();

export const thermometerSchema = z.strictObject({
  ...readingShape,
  query: query.default('MEAS:TEMP?'),
  warnBelowDegC: limit('degC', 'below'),
  warnAboveDegC: limit('degC', 'above'),
});

export const stageSchema = z.strictObject({
  ...readingShape,
  query: query.default('POS?'),
  warnBelowMm: limit('mm', 'below'),
  warnAboveMm: limit('mm', 'above'),
});

export const readingSchema = z.strictObject({
  ...readingShape,
  query: query.default('READ?'),
  unit: z.string().describe('The unit shown beside the reading').default(''),
  warnBelow: limit(undefined, 'below'),
  warnAbove: limit(undefined, 'above'),
});
export type ReadingSettings = z.output<typeof readingSchema>;
