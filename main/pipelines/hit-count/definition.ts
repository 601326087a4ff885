import { z } from 'zod';
import { InputError } from '../../../common/text/errors.js';
import { count, live } from '../../../common/parameters/parameters.js';
import { decisionFigures } from '../channel-events/decisions.js';
import { overEventLink } from '../event-link-builder.js';
import { compareWords } from '../live-pipeline.js';
import type { PipelineDefinition } from '../pipeline-definition.js';
import { hitCountPipeline } from './pipeline.js';

const threshold = (description: string): z.ZodNumber => count(0, 65_535, description);

export const hitCountSchema = z.strictObject({
  channels: count(1, 65_536, 'Channels of the detector').default(2048),
  thresholdAdc: live(threshold('A hit counts if its ADC value exceeds this')).default(500),
  thresholdsAdc: live(
    z.array(threshold('ADC value')).max(65_536).describe("Each channel's own threshold, in place of the common one"),
  ).default([]),
  countThreshold: live(threshold('An event passes if more hits than this count')).default(4),
});

export const hitCountDefinition: PipelineDefinition<typeof hitCountSchema> = {
  kind: 'hit-count',
  title: 'Hit counting',
  schema: hitCountSchema,
  linkFormats: ['events'],
  parts: { simulation: 'main/simulation/hit-count/declaration.js' },
  runColumns: ['events', 'passed_share'],
  trendedFigures: ['passed_share'],
  create({ channels, thresholdAdc, thresholdsAdc, countThreshold }) {
    if (thresholdsAdc.length > 0 && thresholdsAdc.length !== channels) {
      const problem = `${thresholdsAdc.length} thresholds are given for ${channels} channels`;
      throw new InputError('thresholds_adc', problem, 'Give one for each channel, or none');
    }
    const all = Array.from({ length: channels }, (_, channel) => thresholdsAdc.at(channel) ?? thresholdAdc);
    const pipeline = overEventLink(hitCountPipeline({ thresholdsAdc: all, countThreshold }));
    return { ...pipeline, figures: decisionFigures, compare: compareWords };
  },
};
