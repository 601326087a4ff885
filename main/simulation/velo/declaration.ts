import type { PipelineSimulation } from '../pipeline-simulation.js';
import { withVeloValidation } from './live.js';

export default { validated: withVeloValidation } satisfies PipelineSimulation;
