import { InputError } from '../../../common/text/errors.js';
import { decisionFigures } from '../channel-events/decisions.js';
import { overEventLink } from '../event-link-builder.js';
import { compareWords } from '../live-pipeline.js';
import type { PipelineDefinition } from '../pipeline-definition.js';
import { hitCountPipeline } from './pipeline.js';
import { hitCountService } from './service.js';
import { hitCountSchema } from './settings.js';

export const hitCountDefinition: PipelineDefinition<typeof hitCountSchema> = {
  kind: 'hit-count',
  title: 'Hit counting',
  schema: hitCountSchema,
  linkFormats: ['events'],
  parts: { simulation: 'main/simulation/hit-count/declaration.js' },
  runColumns: ['events', 'passed_share'],
  trendedFigures: ['passed_share'],
  service: hitCountService,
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
