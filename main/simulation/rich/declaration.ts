import type { PipelineSimulation } from '../pipeline-simulation.js';
import { tel62Feed } from './tel62-feed.js';

export default { createFeed: tel62Feed } satisfies PipelineSimulation;
