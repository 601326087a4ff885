import type { PipelineCommands } from '../pipeline-commands.js';
import { addAnalyzeRich } from './analyze-rich.js';
import { addStudies } from './study.js';

export default { addAnalyze: addAnalyzeRich, addStudies } satisfies PipelineCommands;
