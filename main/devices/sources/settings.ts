import { z } from 'zod';
import { count } from '../../../common/parameters/parameters.js';
import { linkShape } from '../supplies/settings.js';

const control = z
  .enum(['scpi', 'none'])
  .meta({ description: 'Whether it takes commands at host and port, or is run by another system', isExpert: true })
  .default('scpi');

const sourceShape = {
  ...linkShape,
  control,
  dataHost: z
    .ipv4()
    .meta({ description: "This computer's address on the device's network, where its data arrive", isExpert: true })
    .default('127.0.0.1'),
  dataPort: count(0, 65_535, 'The UDP port that its data arrive at; 0 takes any free one').default(0),
};

export const eventSourceSchema = z.strictObject(sourceShape);
export type SourceSettings = z.output<typeof eventSourceSchema>;

export const tel62Schema = z.strictObject({
  ...sourceShape,
  format: z.enum(['mgp', 'm2egp']).describe("One board's fragments, or events that are merged already").default('mgp'),
});

export const triggerProcessorSchema = z.strictObject({
  ...linkShape,
  port: count(1, 65_535, 'The UDP port that decisions are sent to, and the TCP port of its commands').default(58_913),
  control,
});
export type TriggerProcessorSettings = z.output<typeof triggerProcessorSchema>;
