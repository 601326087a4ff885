import type { BackendChoice, BackendIdentity } from '../../../../common/trigger/trigger.js';
import { openBackend } from '../../../dataplane/backends/open-backend.js';
import type { Pipeline } from '../../../dataplane/pipeline.js';
import { BatchRunner } from '../batch-runner.js';
import { pipelineFrom } from './recipe.js';
import { decodeWork, encodeResult, filledBins } from './work-item.js';

/** Computes work items, on a thread of its own so that the worker's heart goes on beating. */
export class WorkComputer {
  private runner!: BatchRunner;
  private pipeline!: Pipeline;

  async open(backend: BackendChoice): Promise<BackendIdentity> {
    this.runner = new BatchRunner(await openBackend(backend));
    return this.runner.identity;
  }

  load(recipe: Uint8Array): void {
    this.pipeline = pipelineFrom(recipe);
  }

  async compute(work: Uint8Array): Promise<{ result: Uint8Array; backend: BackendIdentity }> {
    const batch = decodeWork(work);
    let sums: Float64Array = new Float64Array(0);
    await this.runner.run(this.pipeline, batch, (all) => (sums = filledBins(all)));
    const backend = this.runner.identity;
    return { result: encodeResult({ backend, results: batch.results, sums }), backend };
  }

  close(): void {
    this.runner.dispose();
  }
}
