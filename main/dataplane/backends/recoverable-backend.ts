import { messageOf } from '../../../common/text/errors.js';
import type { Backend, BatchWork, Kernels } from './backend.js';
import { CpuBackend } from './cpu-backend.js';

/** A back end whose loss costs only time, because the CPU takes its place. */
export class RecoverableBackend {
  /** The adapter that was lost, and why. */
  loss: string | null = null;
  private loaded!: { pipeline: Kernels; totals: Float64Array };

  constructor(public current: Backend) {}

  load(pipeline: Kernels, totals: Float64Array): Promise<void> {
    this.loaded = { pipeline, totals };
    return this.current.load(pipeline, totals);
  }

  /** `current` is the CPU at once. It redoes the batches that the totals lack, so none is missing or counted twice. */
  async recover(error: unknown, unsummed: Iterable<BatchWork>): Promise<void> {
    const lost = this.current;
    this.current = new CpuBackend();
    this.loss = `${lost.identity.adapter}: ${messageOf(error)}`;
    this.current.identity.fallbackReason = `The back end before it was lost (${this.loss}).`;
    lost.dispose();
    await this.current.load(this.loaded.pipeline, this.loaded.totals);
    for (const batch of unsummed) await this.current.run(batch);
  }
}
