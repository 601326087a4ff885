import type { DisplayedEvent } from '../../../common/runs/event-display.js';
import type { HistogramSpec } from '../../../common/histograms/histogram.js';
import type { Setup } from '../../../common/setup/setup.js';
import type { BackendChoice, BackendIdentity } from '../../../common/trigger/trigger.js';
import type { Backend } from '../../dataplane/backends/backend.js';
import { ownThreadIds } from '../../runtime/cores.js';
import { collectAllGarbage } from '../../runtime/garbage.js';
import { openBackend, openThreadedBackend } from '../../dataplane/backends/open-backend.js';
import { validatedPipeline } from '../../simulation/pipeline-simulation.js';
import { type ReconstructionReport, ReconstructionRun, type ReconstructionTask } from './reconstruction-run.js';
import { warmUp } from './warm-up.js';
import { ShadowCheck, type ShadowKernel, startShadowThread } from './shadow-check.js';
import type { Thread } from '../../runtime/thread.js';

export interface WarmedUp {
  /** For the receivers' own warm-up. */
  packet: Uint8Array;
  busyThreadIds: number[];
}

interface PreparedRun {
  specs: readonly HistogramSpec[];
  sums: Float64Array;
  /** Only after a warm-up. */
  warmedUp?: WarmedUp;
}

/** Reconstructs one run after another, on one back end. */
export class Reconstruction {
  private choice: BackendChoice = 'auto';
  private backend!: Backend;
  /** The settings that the back end's threads were started with. */
  private threads: string | undefined;
  private shadowThread: Thread<ShadowKernel> | undefined;
  private current: ReconstructionRun | undefined;
  /** The last `open`, `prepare` or `run`. */
  private work: Promise<unknown> = Promise.resolve();
  private fault: Error | undefined;

  async open(choice: BackendChoice): Promise<BackendIdentity> {
    this.choice = choice;
    this.backend = await (this.work = openBackend(choice));
    return this.backend.identity;
  }

  /** Compiles. The sums lie in shared memory. */
  async prepare(task: ReconstructionTask): Promise<PreparedRun> {
    const prepared = await (this.work = this.prepareRun(task));
    // What the last run and the warm-up leave outside the heap would wait long to be collected.
    collectAllGarbage();
    return prepared;
  }

  async run(): Promise<ReconstructionReport | undefined> {
    if (this.current) await (this.work = this.current.run());
    return this.report();
  }

  report(): ReconstructionReport | undefined {
    if (this.fault) throw this.fault;
    return this.current?.report();
  }

  event(): DisplayedEvent | null {
    return this.current?.event ?? null;
  }

  loseGpu(): void {
    if (this.backend.identity.kind === 'gpu') this.backend.dispose();
  }

  swap(setup: Setup): number | undefined {
    return this.current?.swap(setup);
  }

  abandon(): void {
    this.current?.abandon();
  }

  /** For an error that nothing has caught. The run's reports then reject. */
  fail(error: Error): void {
    this.fault ??= error;
    this.abandon();
  }

  /** Afterwards the GPU has nothing under way. */
  async close(): Promise<void> {
    this.abandon();
    await this.work.catch(() => undefined);
    await this.shadowThread?.terminate();
    this.backend.dispose();
    await this.backend.whenEnded?.();
  }

  private async prepareRun(task: ReconstructionTask): Promise<PreparedRun> {
    const last = this.current?.trigger;
    this.current = this.fault = undefined;
    // After a lost GPU, each run tries it again.
    const { workers, lowLatency } = task.setup.trigger;
    const threads = JSON.stringify([workers, lowLatency]);
    if (threads !== this.threads || (last && last.backend !== this.backend)) {
      this.backend.dispose();
      await this.backend.whenEnded?.();
      this.backend = await openThreadedBackend(this.choice, task.setup.trigger);
      this.threads = threads;
    }
    const isGpu = this.backend.identity.kind === 'gpu';
    if (isGpu && (!this.shadowThread || this.shadowThread.death)) this.shadowThread = startShadowThread();
    const newShadow = (): ShadowCheck | undefined =>
      isGpu && this.shadowThread ? new ShadowCheck(this.shadowThread) : undefined;
    const packet = await warmUp(task, this.backend, newShadow);
    const shadow = newShadow();
    shadow?.prepare(task.setup);
    const pipeline = await validatedPipeline(task.setup);
    this.current = new ReconstructionRun(task, this.backend, shadow, last?.histograms.sums, pipeline);
    await this.current.prepare();
    const { specs, sums } = this.current.trigger.histograms;
    return { specs, sums, warmedUp: packet && { packet, busyThreadIds: ownThreadIds() } };
  }
}
