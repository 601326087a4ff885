import type { PipelineCommands } from '../pipeline-commands.js';
import { addAnalyzeVelo } from './analyze-velo.js';

export default { addAnalyze: addAnalyzeVelo } satisfies PipelineCommands;
