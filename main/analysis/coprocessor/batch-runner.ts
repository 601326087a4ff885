import { messageOf } from '../../../common/text/errors.js';
import { histogramOffsets } from '../../../common/histograms/histogram.js';
import type { BackendIdentity } from '../../../common/runs/trigger.js';
import type { Backend, BatchWork } from '../../dataplane/backends/backend.js';
import { CpuBackend } from '../../dataplane/backends/cpu-backend.js';
import type { Pipeline } from '../../dataplane/pipeline.js';

/** Runs one batch at a time. If the GPU is lost, the CPU redoes that batch and takes the later ones. */
export class BatchRunner {
  gpuLoss: string | null = null;
  private loaded: { pipeline: Pipeline; sums: Float64Array } | undefined;

  constructor(private backend: Backend) {}

  get identity(): BackendIdentity {
    return this.backend.identity;
  }

  /** With `onSums`, also hands over what this batch alone has added to the histograms. */
  async run(pipeline: Pipeline, batch: BatchWork, onSums?: (sums: Float64Array) => void): Promise<void> {
    let sums: Float64Array;
    try {
      sums = await this.load(pipeline);
      if (onSums) sums.fill(0);
      await this.backend.run(batch);
      if (onSums) await this.backend.drain();
    } catch (error) {
      this.loaded = undefined;
      if (this.identity.kind === 'cpu') throw error;
      this.gpuLoss = `${this.identity.adapter}: ${messageOf(error)}`;
      this.backend.dispose();
      this.backend = new CpuBackend();
      return this.run(pipeline, batch, onSums);
    }
    onSums?.(sums);
  }

  dispose(): void {
    this.backend.dispose();
  }

  private async load(pipeline: Pipeline): Promise<Float64Array> {
    if (this.loaded?.pipeline === pipeline) return this.loaded.sums;
    const sums = new Float64Array(histogramOffsets(pipeline.histograms).length);
    await this.backend.load(pipeline, sums);
    this.loaded = { pipeline, sums };
    return sums;
  }
}
