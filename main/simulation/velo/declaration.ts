import type { PipelineSimulation } from '../pipeline-simulation.js';
import { veloFeed, withVeloValidation } from './live.js';

export default { createFeed: veloFeed, validated: withVeloValidation } satisfies PipelineSimulation;
