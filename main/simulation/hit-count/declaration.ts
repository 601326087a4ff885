import { hitCountSchema } from '../../pipelines/hit-count/settings.js';
import { channelEventFeed, type Hits } from '../channel-events/feed.js';
import type { PipelineSimulation } from '../pipeline-simulation.js';
import type { Random } from '../random.js';

const MEAN_ADC_HITS = 20;
const MEAN_ADC = 400;

function calorimeterHits(random: Random, channels: number): Hits {
  return Array.from({ length: random.poisson(MEAN_ADC_HITS) }, () => ({
    channel: random.integer(channels),
    adc: Math.min(0xffff, Math.floor(MEAN_ADC * random.exponential())),
  }));
}

const createFeed = channelEventFeed((settings) => {
  const { channels } = hitCountSchema.parse(settings);
  return (random) => calorimeterHits(random, channels);
});

export default { createFeed } satisfies PipelineSimulation;
