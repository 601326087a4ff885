import { histogramOffsets } from '../../../common/histograms/histogram.js';
import type { BackendIdentity } from '../../../common/trigger/trigger.js';
import type { Backend, BatchWork } from '../../dataplane/backends/backend.js';
import { RecoverableBackend } from '../../dataplane/backends/recoverable-backend.js';
import type { Pipeline } from '../../dataplane/pipeline.js';

/** Runs one batch at a time, with no trigger to gather it. */
export class BatchRunner {
  private readonly device: RecoverableBackend;
  private loaded: Pipeline | undefined;
  private sums = new Float64Array(0);

  constructor(backend: Backend) {
    this.device = new RecoverableBackend(backend);
  }

  get identity(): BackendIdentity {
    return this.device.current.identity;
  }

  get gpuLoss(): string | null {
    return this.device.loss;
  }

  /** With `onSums`, also hands over what this batch alone has added to the histograms. */
  async run(pipeline: Pipeline, batch: BatchWork, onSums?: (sums: Float64Array) => void): Promise<void> {
    const { device, loaded } = this;
    this.loaded = undefined;
    if (loaded !== pipeline) this.sums = new Float64Array(histogramOffsets(pipeline.histograms).length);
    if (onSums) this.sums.fill(0);
    try {
      if (loaded !== pipeline) await device.load(pipeline, this.sums);
      await device.current.run(batch);
      if (onSums) await device.current.drain();
    } catch (error) {
      if (this.identity.kind === 'cpu') throw error;
      await device.recover(error, [batch]);
    }
    this.loaded = pipeline;
    onSums?.(this.sums);
  }

  dispose(): void {
    this.device.current.dispose();
  }
}
