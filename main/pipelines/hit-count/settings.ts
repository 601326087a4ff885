import { z } from 'zod';
import { count, live } from '../../../common/parameters/parameters.js';

const threshold = (description: string): z.ZodNumber => count(0, 65_535, description);

export const hitCountSchema = z.strictObject({
  channels: count(1, 65_536, 'Channels of the detector').default(2048),
  thresholdAdc: live(threshold('A hit counts if its ADC value exceeds this')).default(500),
  thresholdsAdc: live(
    z.array(threshold('ADC value')).max(65_536).describe("Each channel's own threshold, in place of the common one"),
  ).default([]),
  countThreshold: live(threshold('An event passes if more hits than this count')).default(4),
});
