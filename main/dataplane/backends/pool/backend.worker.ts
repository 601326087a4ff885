import { setImmediate as nextTurn } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { receiveMessageOnPort, workerData } from 'node:worker_threads';
import { messageOf } from '../../../../common/text/errors.js';
import { compiledPath } from '../../../runtime/paths.js';
import type { Backend, Kernels } from '../backend.js';
import { CpuBackend } from '../cpu-backend.js';
import { type GpuProblem, isGpuProblem, problemText } from '../gpu/problems.js';
import { GPU_OPENERS } from '../open-backend.js';
import type { Pipeline, Recipe } from '../../pipeline.js';
import {
  type Job,
  type LoadJob,
  type Reply,
  resultsAt,
  type RunJob,
  SLOT_HEADER_WORDS,
  type WorkerStart,
} from './jobs.js';

const POLL_MS = 0.05;

const { api, wakeCount, port } = workerData as WorkerStart;
const reply = (message: Reply): void => port.postMessage(message);
const fail = (error: unknown): void => reply({ error: messageOf(error) });

async function pipelineOf({ module, factory, parameters }: Recipe): Promise<Pipeline> {
  const exported = (await import(pathToFileURL(compiledPath(module)).href)) as Record<string, unknown>;
  return (exported[factory] as (...parameters: unknown[]) => Pipeline)(...parameters);
}

/** Takes the pool's jobs in order, and does them on a back end of its own. */
class BackendWorker {
  private readonly slots: SharedArrayBuffer[] = [];
  private sums: { own: Float64Array; drained: Float64Array } | undefined;
  private pending = 0;

  constructor(private readonly backend: Backend) {}

  async work(): Promise<void> {
    for (;;) {
      const wakes = Atomics.load(wakeCount, 0);
      const job = receiveMessageOnPort(port)?.message as Job | undefined;
      if (job?.kind === 'close') return;
      if (!job) Atomics.wait(wakeCount, 0, wakes, this.pending > 0 ? POLL_MS : Infinity);
      else if (job.kind === 'load') await this.load(job);
      else if (job.kind === 'run') this.run(job);
      else await this.drain();
      // A GPU reports finished work only when the event loop turns.
      if (this.pending > 0 && (!job || this.pending > 1)) await nextTurn();
    }
  }

  private async load({ name, histograms, drained, gpu, recipe }: LoadJob): Promise<void> {
    const cpuTwin = recipe && (await pipelineOf(recipe));
    const pipeline = {
      name,
      histograms,
      createGpuProgram: () => gpu,
      createCpuKernel: () => cpuTwin?.createCpuKernel(),
    };
    this.sums = { own: new Float64Array(drained.length), drained };
    await this.backend.load(pipeline as Kernels, this.sums.own);
    reply({ identity: this.backend.identity });
  }

  private run({
    slot,
    memory = this.slots[slot],
    inputWords,
    input = new Uint32Array(memory, 4 * SLOT_HEADER_WORDS, inputWords),
    scratchWords,
    resultWords,
  }: RunJob): void {
    this.slots[slot] = memory;
    const results = new Uint32Array(memory, 4 * resultsAt(inputWords), resultWords);
    const work = this.backend.run({ input, scratchWords, results });
    const finish = (): void => void Atomics.store(new Int32Array(memory, 0, 1), 0, 1);
    if (api) this.whenDone(work, finish);
    else finish();
  }

  /** The sums handed over must not hold a later batch, which on the CPU would fill them at once. */
  private async drain(): Promise<void> {
    const work = this.backend.drain();
    const finish = (): void => {
      const { own, drained } = this.sums!;
      for (let bin = 0; bin < own.length; bin++) {
        if (own[bin] === 0) continue;
        drained[bin] += own[bin];
        own[bin] = 0;
      }
      reply({ identity: this.backend.identity });
    };
    if (api) this.whenDone(work, finish);
    else await work.then(finish);
  }

  private whenDone(work: Promise<void>, finish: () => void): void {
    this.pending++;
    void work.then(finish, fail).then(() => this.pending--);
  }
}

try {
  const backend: Backend | GpuProblem = api ? await GPU_OPENERS[api](true) : new CpuBackend();
  if (isGpuProblem(backend)) throw new Error(problemText(backend));
  reply({ identity: backend.identity });
  await new BackendWorker(backend).work().catch(fail);
  backend.dispose();
  await backend.whenEnded?.();
} catch (error) {
  fail(error);
}
port.close();
