import { chodSchema } from '../../pipelines/chod/definition.js';
import { channelEventFeed } from '../channel-events/feed.js';
import type { PipelineSimulation } from '../pipeline-simulation.js';
import { hodoscopeEvent } from './hodoscope.js';

/** The emulated slabs are the default ones, so other settings correct wrongly. */
const createFeed = channelEventFeed(() => {
  const hodoscope = chodSchema.parse({});
  return (random) => hodoscopeEvent(random, hodoscope).hits;
});

export default { createFeed } satisfies PipelineSimulation;
