import { cpus } from 'node:os';
import type { BackendIdentity } from '../../../common/trigger/trigger.js';
import type { Backend, BatchWork, Kernels } from './backend.js';
import { HistogramFiller } from '../histogram-filler.js';
import type { CpuKernel } from '../pipeline.js';

/** Runs kernels in float64 on the calling thread, filling the totals directly. */
export class CpuBackend implements Backend {
  readonly identity: BackendIdentity = { kind: 'cpu', adapter: cpus().at(0)?.model.trim() ?? 'CPU', software: false };
  private loaded: { kernel: CpuKernel; histograms: HistogramFiller } | undefined;

  load(pipeline: Kernels, totals: Float64Array): Promise<void> {
    this.loaded = { kernel: pipeline.createCpuKernel(), histograms: new HistogramFiller(pipeline.histograms, totals) };
    return Promise.resolve();
  }

  run(batch: BatchWork): Promise<void> {
    if (!this.loaded) throw new Error('No pipeline is loaded');
    this.loaded.kernel(batch.input, batch.results.fill(0), this.loaded.histograms);
    return Promise.resolve();
  }

  drain(): Promise<void> {
    return Promise.resolve();
  }

  dispose(): void {
    this.loaded = undefined;
  }
}
