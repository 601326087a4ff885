import type { Alarm } from '../../../common/trigger/trigger.js';
import { messageOf } from '../../../common/text/errors.js';
import { nowMs } from '../../runtime/clock.js';
import type { Backend } from '../backends/backend.js';
import { CpuBackend } from '../backends/cpu-backend.js';
import { RecoverableBackend } from '../backends/recoverable-backend.js';
import type { BatchShape, Pipeline } from '../pipeline.js';
import { BatchRing } from './batch-ring.js';
import type { BatchSlot } from './batch-slot.js';

const MIN_RING_WORDS = 2 ** 24;
const DRAIN_PERIOD_MS = 200;

interface KeptBatch {
  input: Uint32Array;
  shape: BatchShape;
  /** Until its results are in. */
  slot: BatchSlot | undefined;
}

/**
 * Hands batches to a back end, and keeps their input until their histograms have reached the host.
 * If the GPU is lost, the CPU redoes exactly those, so no event is missing or counted twice.
 */
export class Executor {
  /** Of the batches that the totals hold. */
  detectorTimeS: number | null = null;
  private readonly ring: BatchRing;
  private readonly device: RecoverableBackend;
  private kept: KeptBatch[] = [];
  private isDraining = false;
  private lastDrainMs = nowMs();
  private fault: { error: unknown } | undefined;

  constructor(
    backend: Backend,
    private readonly totals: Float64Array,
    maxBatchWords: number,
    batchesInFlight: number,
    private readonly onAlarm: (alarm: Alarm) => void,
  ) {
    this.device = new RecoverableBackend(backend);
    this.ring = new BatchRing(
      Math.max(MIN_RING_WORDS, (batchesInFlight + 3) * maxBatchWords),
      maxBatchWords,
      backend.readsInPlace,
    );
  }

  get backend(): Backend {
    return this.device.current;
  }

  /** Every batch submitted has its results, and is in the totals. */
  get isSettled(): boolean {
    return this.kept.length === 0 && !this.isDraining && !this.fault;
  }

  get isDrainPending(): boolean {
    return this.isDraining;
  }

  /** Only while settled. */
  load(pipeline: Pipeline): Promise<void> {
    return this.device.load(pipeline, this.totals);
  }

  /** Pages are otherwise taken as batches first reach them, which costs those batches time. */
  takeMemory(): void {
    this.ring.clear();
  }

  /** Room for the next batch's input, if there is any. */
  reserve(): Uint32Array | undefined {
    return this.ring.reserve();
  }

  /** Sets the slot's `computedMs` when its results are in. */
  submit(slot: BatchSlot, shape: BatchShape): void {
    this.ring.commit(shape.inputWords);
    const batch: KeptBatch = { input: slot.input, shape, slot };
    this.kept.push(batch);
    if (this.backend instanceof CpuBackend) {
      void this.backend.run(slot);
      finish(batch);
      this.release(1);
    } else {
      this.whenDone(this.backend.run(slot), () => finish(batch));
    }
  }

  /** Drains when due, and recovers from a lost device. Call it often. */
  async maintain(drainNow: boolean): Promise<void> {
    if (this.fault) await this.moveToCpu(this.fault.error);
    if (this.isDraining || this.kept.length === 0) return;
    if (!drainNow && this.ring.fill < 0.4 && nowMs() - this.lastDrainMs < DRAIN_PERIOD_MS) return;
    const batches = this.kept.length;
    this.isDraining = true;
    this.whenDone(this.backend.drain(), () => {
      this.release(batches);
      this.isDraining = false;
      this.lastDrainMs = nowMs();
    });
  }

  /** Outcomes from a back end that has been replaced are ignored. */
  private whenDone(work: Promise<void>, onDone: () => void): void {
    const { backend } = this;
    work.then(
      () => backend === this.backend && onDone(),
      (error: unknown) => backend === this.backend && (this.fault ??= { error }),
    );
  }

  private release(batches: number): void {
    this.detectorTimeS = this.kept[batches - 1].shape.detectorTimeS ?? null;
    // Results of drained batches are in, even if the promise that says so is a step behind.
    for (const batch of this.kept.splice(0, batches)) {
      finish(batch);
      batch.shape.lent?.giveBack();
    }
    this.ring.freeOldest(batches);
  }

  private async moveToCpu(error: unknown): Promise<void> {
    const lost = this.backend;
    this.fault = undefined;
    this.isDraining = false;
    this.onAlarm({
      code: 'gpu-lost',
      severity: 'error',
      what: `The ${lost.identity.kind === 'gpu' ? 'GPU' : 'back end'} (${lost.identity.adapter}) was lost: ${messageOf(error)}. The work continues on the CPU.`,
      remedy: 'Watch for deadline misses and drops. Check the GPU driver; the next start tries the GPU again.',
      sinceMs: Date.now(),
    });
    const unsummed = this.kept.map(
      ({ input, shape, slot }) => slot ?? { input, scratchWords: 0, results: new Uint32Array(shape.resultWords) },
    );
    await this.device.recover(error, unsummed);
    if (this.kept.length > 0) this.release(this.kept.length);
  }
}

function finish(batch: KeptBatch): void {
  if (batch.slot) batch.slot.computedMs = nowMs();
  batch.slot = undefined;
}
