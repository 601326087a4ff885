import type { PipelineSimulation } from '../pipeline-simulation.js';
import { eventPoolOf, poolSettingsOf } from './event-pool.js';
import { tel62Feed } from './tel62-feed.js';

export default {
  prepareFeeds: eventPoolOf,
  feedSettings: poolSettingsOf,
  createFeed: tel62Feed,
} satisfies PipelineSimulation;
