import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import type { AnalysisRequest } from '../../common/review/analysis.js';
import type { JobCommand, JobReport } from './analysis-job.js';
import { Analysis } from './analysis.js';
import { PipelineReplay } from './pipeline-replay.js';

const port = parentPort as MessagePort;
const request = workerData as AnalysisRequest;
const report = (message: JobReport): void => port.postMessage(message);
const analysis = PipelineReplay.of(request, report) ?? new Analysis(request, report);
port.on('message', (command: JobCommand) => {
  if (command.kind === 'stop') analysis.stop();
  else if (analysis instanceof Analysis) analysis.align(command.method);
});
await analysis.run();
port.close();
