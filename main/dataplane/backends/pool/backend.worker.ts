import { workerData } from 'node:worker_threads';
import { messageOf } from '../../../../common/text/errors.js';
import type { Backend } from '../backend.js';
import { CpuBackend } from '../cpu-backend.js';
import { type GpuProblem, isGpuProblem, problemText } from '../gpu/problems.js';
import { GPU_OPENERS } from '../open-backend.js';
import { JobRunner } from './job-runner.js';
import type { Reply, WorkerStart } from './jobs.js';

const start = workerData as WorkerStart;
const { api, port } = start;
const reply = (message: Reply): void => port.postMessage(message);
const fail = (error: unknown): void => reply({ error: messageOf(error) });

try {
  const backend: Backend | GpuProblem = api ? await GPU_OPENERS[api](true) : new CpuBackend();
  if (isGpuProblem(backend)) throw new Error(problemText(backend));
  reply({ identity: backend.identity });
  await new JobRunner(backend, start, reply, fail).work().catch(fail);
  backend.dispose();
  await backend.whenEnded?.();
} catch (error) {
  fail(error);
}
port.close();
