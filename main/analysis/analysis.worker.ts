import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import type { AnalysisRequest } from '../../common/analysis.js';
import type { JobCommand } from './analysis-job.js';
import { Analysis } from './analysis.js';

const port = parentPort as MessagePort;
const analysis = new Analysis(workerData as AnalysisRequest, (report) => port.postMessage(report));
port.on('message', (command: JobCommand) =>
  command.kind === 'stop' ? analysis.stop() : analysis.align(command.method),
);
await analysis.run();
port.close();
