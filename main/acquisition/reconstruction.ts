import type { DisplayedEvent } from '../../common/event-display.js';
import type { HistogramSpec } from '../../common/histogram.js';
import type { Setup } from '../../common/setup.js';
import type { BackendChoice } from '../../common/trigger.js';
import type { Backend } from '../trigger/backend.js';
import { openBackend, openThreadedBackend } from '../trigger/open-backend.js';
import { type ReconstructionReport, ReconstructionRun, type ReconstructionTask } from './reconstruction-run.js';
import { rehearse } from './rehearsal.js';
import { ShadowCheck, type ShadowKernel, startShadowThread } from './shadow-check.js';
import type { Thread } from './thread.js';

/** Reconstructs one run after another, on one back end. */
export class Reconstruction {
  private choice: BackendChoice = 'auto';
  private backend!: Backend;
  /** The settings that the back end's threads were started with. */
  private threads: string | undefined;
  private shadowThread: Thread<ShadowKernel> | undefined;
  private current: ReconstructionRun | undefined;

  async open(choice: BackendChoice): Promise<void> {
    this.choice = choice;
    this.backend = await openBackend(choice);
  }

  /** Compiles. The sums lie in shared memory. */
  async prepare(task: ReconstructionTask): Promise<{ specs: readonly HistogramSpec[]; sums: Float64Array }> {
    const last = this.current?.trigger;
    this.current = undefined;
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
    const shadow = isGpu && this.shadowThread ? new ShadowCheck(this.shadowThread) : undefined;
    await rehearse(task.setup, this.backend);
    this.current = new ReconstructionRun(task, this.backend, shadow, last?.histograms.sums);
    await this.current.prepare();
    const { specs, sums } = this.current.trigger.histograms;
    return { specs, sums };
  }

  async run(): Promise<ReconstructionReport | undefined> {
    await this.current?.run();
    return this.report();
  }

  report(): ReconstructionReport | undefined {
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

  async close(): Promise<void> {
    await this.shadowThread?.terminate();
    this.backend.dispose();
    await this.backend.whenEnded?.();
  }
}
