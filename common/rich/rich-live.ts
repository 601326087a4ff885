import { z } from 'zod';
import { live, quantity } from '../parameters/parameters.js';
import { maxWorkSchema, type RichEventResult, richSettingsSchema } from './rich.js';

/** A RICH setup's `[pipeline]`: the reconstruction, and what only a live trigger has. */
export const richLiveSchema = richSettingsSchema.extend({
  // A batch lasts as long as its slowest event. Files have no deadline, and so by default no limit.
  maxWork: maxWorkSchema.default(14_000),
  channelMap: z
    .string()
    .meta({ description: 'A CSV of the PMT of each channel, in place of the built-in lattice', isFile: true })
    .optional(),
  linkTimeoutMs: quantity('ms', 0.01, 10_000, 'How long an event waits for a late or dead link').default(0.3),
  latePolicy: live(
    z
      .enum(['accept', 'reject'])
      .describe('The decision sent for an event that has missed the deadline; it is marked either way'),
  ).default('accept'),
  parasitic: z.boolean().describe('Compute and record, but send no decisions').default(false),
});
export type RichLiveSettings = z.output<typeof richLiveSchema>;

export interface RichEventDisplay extends RichEventResult {
  kind: 'rich';
  timestamp: number;
  /** In the focal plane, with the mirror offsets removed. */
  hitsMm: { channel: number; xMm: number; yMm: number }[];
  /** Of every PMT there, x and y by turns. */
  pmtsMm: number[];
}
