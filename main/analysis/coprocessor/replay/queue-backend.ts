import { once } from 'node:events';
import type { NatsConnection } from '@nats-io/transport-node';
import { InputError } from '../../../../common/text/errors.js';
import type { BackendIdentity } from '../../../../common/trigger/trigger.js';
import { gpuApiOf } from '../../../../common/trigger/backend-names.js';
import { settlesWithin } from '../../../runtime/thread.js';
import type { Backend, BatchWork, Kernels } from '../../../dataplane/backends/backend.js';
import { connectNats } from '../nats/connection.js';
import { WorkerDirectory } from '../nats/worker-directory.js';
import { encodeRecipe } from './recipe.js';
import { decodeResult, encodeWork } from './work-item.js';
import { WorkOwner } from './work-owner.js';
import { openWorkQueue } from './work-queue.js';

/** Their input stays in memory here until they are done. */
const OPEN_ITEMS = 16;
const ROLL_CALL_MS = 3000;
const DESERTED_AFTER_MS = 15_000;

/**
 * A back end made of the workers on a NATS server. The trigger builds its batches as ever, each with the frames that
 * it looks back on, and a batch is a work item. So no cut is made that one machine would not make.
 */
export class QueueBackend implements Backend {
  readonly parallelBatches = OPEN_ITEMS;
  /** Those that have returned a result, by name. */
  private readonly used = new Map<string, BackendIdentity>();
  private readonly desertion: NodeJS.Timeout;
  private loaded!: { recipe: Uint8Array; totals: Float64Array };
  private readonly undrained: Promise<Float64Array>[] = [];
  private fault: Error | undefined;

  static async open(url: string): Promise<QueueBackend> {
    const nats = await connectNats(url, 'beamdesk re-analysis');
    const workers = new WorkerDirectory(nats);
    try {
      const [isHeard, { client }] = await Promise.all([
        settlesWithin(once(workers, 'heard'), ROLL_CALL_MS),
        openWorkQueue(nats),
      ]);
      if (!isHeard) throw new InputError(url, 'no worker answers', `Start one: beamdesk worker --nats ${url}`);
      return new QueueBackend(nats, workers, new WorkOwner(nats, client));
    } catch (error) {
      workers.close();
      await nats.close();
      throw error;
    }
  }

  private constructor(
    private readonly nats: NatsConnection,
    private readonly workers: WorkerDirectory,
    private readonly owner: WorkOwner,
  ) {
    const deserted = new Error(`no worker has been heard for ${DESERTED_AFTER_MS / 1000} s`);
    this.desertion = setTimeout(() => this.fail(deserted), DESERTED_AFTER_MS);
    workers.on('heard', () => this.fault ?? this.desertion.refresh());
  }

  get identity(): BackendIdentity {
    const all = this.used.size > 0 ? [...this.used.values()] : this.workers.list().map(({ backend }) => backend);
    return {
      kind: all.some(({ kind }) => kind === 'gpu') ? 'gpu' : 'cpu',
      api: (['vulkan', 'webgpu'] as const).find((api) => all.some((worker) => gpuApiOf(worker) === api)),
      adapter: `workers: ${[...new Set(all.map(({ adapter }) => adapter))].sort().join(', ')}`,
      software: all.some(({ software }) => software),
    };
  }

  load(pipeline: Kernels, totals: Float64Array): Promise<void> {
    this.loaded = { recipe: encodeRecipe(pipeline), totals };
    return Promise.resolve();
  }

  async run(batch: BatchWork): Promise<void> {
    const sums = this.compute(batch);
    this.undrained.push(sums);
    await sums;
  }

  async drain(): Promise<void> {
    const all = await Promise.all(this.undrained.splice(0));
    if (this.fault) throw this.fault;
    const { totals } = this.loaded;
    for (const pairs of all) for (let at = 0; at < pairs.length; at += 2) totals[pairs[at]] += pairs[at + 1];
  }

  dispose(): void {
    this.fail(new Error('The back end is closed'));
    this.workers.close();
    void this.nats.close();
  }

  private async compute(batch: BatchWork): Promise<Float64Array> {
    if (this.fault) throw this.fault;
    const { backend, results, sums } = decodeResult(await this.owner.submit(this.loaded.recipe, encodeWork(batch)));
    batch.results.set(results);
    this.used.set(`${backend.adapter} ${backend.api}`, backend);
    return sums;
  }

  private fail(error: Error): void {
    clearTimeout(this.desertion);
    this.owner.abandon((this.fault ??= error));
  }
}
