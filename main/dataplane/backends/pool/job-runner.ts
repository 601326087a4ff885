import { setImmediate as nextTurn } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { receiveMessageOnPort } from 'node:worker_threads';
import { compiledPath } from '../../../runtime/paths.js';
import type { Backend, Kernels } from '../backend.js';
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

async function pipelineOf({ module, factory, parameters }: Recipe): Promise<Pipeline> {
  const exported = (await import(pathToFileURL(compiledPath(module)).href)) as Record<string, unknown>;
  return (exported[factory] as (...parameters: unknown[]) => Pipeline)(...parameters);
}

/** Takes the pool's jobs in order, and does them on a back end of its own. */
export class JobRunner {
  private readonly slots: SharedArrayBuffer[] = [];
  private sums: { own: Float64Array; drained: Float64Array } | undefined;
  /** Batches and drains that the GPU has yet to finish. */
  private readonly pending = new Set<Promise<unknown>>();

  constructor(
    private readonly backend: Backend,
    private readonly start: WorkerStart,
    private readonly reply: (message: Reply) => void,
    private readonly fail: (error: unknown) => void,
  ) {}

  async work(): Promise<void> {
    const { wakeCount, port } = this.start;
    for (;;) {
      const wakes = Atomics.load(wakeCount, 0);
      const job = receiveMessageOnPort(port)?.message as Job | undefined;
      if (job?.kind === 'close') return;
      if (!job) Atomics.wait(wakeCount, 0, wakes, this.pending.size > 0 ? POLL_MS : Infinity);
      else if (job.kind === 'load') await this.load(job);
      else if (job.kind === 'run') this.run(job);
      else await this.drain();
      // A GPU reports finished work only when the event loop turns.
      if (this.pending.size > 0 && (!job || this.pending.size > 1)) await nextTurn();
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
    this.reply({ identity: this.backend.identity });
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
    if (this.start.api) this.whenDone(work, finish);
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
      this.reply({ identity: this.backend.identity });
    };
    // The trigger takes a drained batch's results as they are, so those must be marked as done before it hears.
    if (this.start.api) this.whenDone(Promise.all([work, ...this.pending]), finish);
    else await work.then(finish);
  }

  private whenDone(work: Promise<unknown>, finish: () => void): void {
    const ended: Promise<unknown> = work.then(finish, this.fail).then(() => this.pending.delete(ended));
    this.pending.add(ended);
  }
}
