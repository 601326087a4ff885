import type { PipelineCommands } from '../pipeline-commands.js';
import { addAnalyzeTelescope } from './analyze-telescope.js';
import { describeSummary } from './telescope-report.js';

export default { addAnalyze: addAnalyzeTelescope, describeSummary } satisfies PipelineCommands;
