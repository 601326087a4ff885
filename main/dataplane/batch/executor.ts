import type { Alarm } from '../../../common/trigger/trigger.js';
import { messageOf } from '../../../common/text/errors.js';
import type { QuietClock } from '../../runtime/quiet-clock.js';
import { Fifo } from '../../runtime/fifo.js';
import type { Backend, BatchWork } from '../backends/backend.js';
import { CpuBackend } from '../backends/cpu-backend.js';
import { RecoverableBackend } from '../backends/recoverable-backend.js';
import { NO_WORDS } from '../pieced-input.js';
import { type BatchShape, MAX_UNDRAINED_BATCHES, type Pipeline } from '../pipeline.js';
import { BatchRing } from './batch-ring.js';
import type { BatchSlot } from './batch-slot.js';

const MIN_RING_WORDS = 2 ** 24;
const DRAIN_PERIOD_MS = 200;
const DRAIN_FILL = 0.4;
/** Packets that batches keep in their rings take room from those that arrive. */
const DRAIN_PIECED_WORDS = 2 ** 22;

/** A batch that the totals may still lack. */
interface KeptBatch {
  shape: BatchShape;
  /** Unless it is in pieces. */
  input: Uint32Array;
  slot: BatchSlot;
  /** The slot's when it held this batch. */
  serial: number;
}

const isUnfinished = ({ slot, serial }: KeptBatch): boolean => slot.serial === serial && Number.isNaN(slot.computedMs);

/**
 * Hands batches to a back end, and keeps their input until their histograms have reached the host.
 * If the GPU is lost, the CPU redoes exactly those, so no event is missing or counted twice.
 */
export class Executor {
  /** Of the batches that the totals hold. */
  detectorTimeS: number | null = null;
  /** A builder that makes its batches of pieces needs none. */
  private readonly ring: BatchRing | undefined;
  private readonly device: RecoverableBackend;
  private readonly kept = new Fifo<KeptBatch>();
  private readonly spare = new Fifo<KeptBatch>();
  /** How many of the first kept batches are in the totals, and how many more will be after the drain under way. */
  private summed = 0;
  private draining = 0;
  /** Of the batches that the totals lack. */
  private piecedWords = 0;
  private lastDrainMs = NaN;
  private fault: { error: unknown } | undefined;

  constructor(
    backend: Backend,
    private readonly totals: Float64Array,
    maxBatchWords: number,
    batchesInFlight: number,
    private readonly onAlarm: (alarm: Alarm) => void,
    private readonly clock: QuietClock,
    private readonly drainPeriodMs = DRAIN_PERIOD_MS,
  ) {
    clock.read();
    this.lastDrainMs = clock.nowMs;
    this.device = new RecoverableBackend(backend);
    const ringWords = Math.max(MIN_RING_WORDS, (batchesInFlight + 3) * maxBatchWords);
    this.ring = maxBatchWords > 0 ? new BatchRing(ringWords, maxBatchWords, backend.readsInPlace) : undefined;
  }

  get backend(): Backend {
    return this.device.current;
  }

  /** Every batch submitted has its results, and is in the totals. */
  get isSettled(): boolean {
    return this.kept.length === this.summed && !this.fault;
  }

  get isDrainPending(): boolean {
    return this.draining > 0;
  }

  /** Call `recover` then. */
  get hasFault(): boolean {
    return this.fault !== undefined;
  }

  /** Only while settled. */
  load(pipeline: Pipeline): Promise<void> {
    return this.device.load(pipeline, this.totals);
  }

  /** Lets a GPU read the batches where they are built, and the packets where they arrive. */
  shareMemory(packets: ArrayBufferLike | undefined, lent: ArrayBufferLike[] = []): void {
    const memory = this.ring ? this.ring.buffer : packets;
    for (const each of memory ? [memory, ...lent] : lent) this.backend.direct?.adopt(each);
  }

  /** Only while settled. */
  unshareMemory(): void {
    this.backend.direct?.forgetAdopted();
  }

  /** Pages are otherwise taken as batches first reach them, which costs those batches time. */
  takeMemory(): void {
    this.ring?.clear();
  }

  /** Room for the next batch's input, if there is any. All results must have been delivered. */
  reserve(): Uint32Array | undefined {
    if (!this.ring) return NO_WORDS;
    this.release();
    return this.ring.reserve();
  }

  /** Finishes the slot when its results are in. */
  submit(slot: BatchSlot, shape: BatchShape): void {
    const { backend } = this;
    this.keep(slot, shape);
    if (backend instanceof CpuBackend) {
      void backend.run(slot);
      this.markSummed(1);
    } else if (!backend.direct) this.runByPromise(slot);
    else {
      try {
        if (shape.lent) backend.direct.adopt(shape.lent.words.buffer);
        backend.direct.begin(slot);
      } catch (error) {
        this.fault ??= { error };
      }
    }
  }

  /** Takes in what the back end has finished, and says if there was anything. Promises bring it only later. */
  collect(): boolean {
    const { direct } = this.backend;
    if (!direct) return this.backend.poll?.() ?? false;
    if (this.fault || this.kept.length === this.summed) return false;
    try {
      const hasEnded = direct.collect();
      if (this.draining > 0 && !direct.isDraining) this.endDrain();
      return hasEnded;
    } catch (error) {
      this.fault = { error };
      return true;
    }
  }

  /** Starts a drain when one is due. Call it often. */
  maintain(drainNow: boolean): void {
    if (this.fault || this.draining > 0 || this.kept.length === this.summed) return;
    const isFilling =
      this.kept.length - this.summed >= MAX_UNDRAINED_BATCHES ||
      this.piecedWords >= DRAIN_PIECED_WORDS ||
      (this.ring !== undefined && this.ring.fill >= DRAIN_FILL);
    if (drainNow || isFilling || this.clock.nowMs - this.lastDrainMs >= this.drainPeriodMs) this.beginDrain();
  }

  /** Frees the input of the batches that are in the totals, or of so many. Their results must have been delivered. */
  release(batches = this.summed): void {
    for (const left = Math.max(0, this.summed - batches); this.summed > left; this.summed--) {
      const batch = this.kept.shift()!;
      const { pieces, lent } = batch.shape;
      (pieces ?? lent)?.giveBack();
      this.ring?.freeOldest(1);
      this.spare.push(batch);
    }
  }

  async recover(): Promise<void> {
    if (!this.fault) return;
    const [lost, { error }] = [this.backend, this.fault];
    this.fault = undefined;
    this.draining = 0;
    this.onAlarm({
      code: 'gpu-lost',
      severity: 'error',
      what: `The ${lost.identity.kind === 'gpu' ? 'GPU' : 'back end'} (${lost.identity.adapter}) was lost: ${messageOf(error)}. The work continues on the CPU.`,
      remedy: 'Watch for deadline misses and drops. Check the GPU driver; the next start tries the GPU again.',
      sinceMs: Date.now(),
    });
    await this.device.recover(error, this.unsummed());
    this.markSummed(this.kept.length - this.summed);
  }

  private *unsummed(): Generator<BatchWork> {
    for (let index = this.summed; index < this.kept.length; index++) {
      const batch = this.kept.at(index);
      const { pieces, inputWords, resultWords } = batch.shape;
      const input = pieces ? new Uint32Array(inputWords) : batch.input;
      pieces?.joinInto(input);
      yield {
        input,
        scratchWords: 0,
        results: isUnfinished(batch) ? batch.slot.results : new Uint32Array(resultWords),
      };
    }
  }

  private keep(slot: BatchSlot, shape: BatchShape): void {
    const batch = this.spare.shift() ?? { shape, input: NO_WORDS, slot, serial: 0 };
    batch.shape = shape;
    batch.input = shape.pieces ? NO_WORDS : slot.input;
    batch.slot = slot;
    batch.serial = slot.serial;
    this.kept.push(batch);
    this.ring?.commit(shape.inputWords);
    if (shape.pieces) this.piecedWords += shape.inputWords;
  }

  private runByPromise(slot: BatchSlot): void {
    const { serial } = slot;
    this.whenDone(this.backend.run(slot), () => slot.serial === serial && slot.finish());
  }

  private beginDrain(): void {
    const { backend } = this;
    this.draining = this.kept.length - this.summed;
    try {
      if (backend.direct) backend.direct.beginDrain();
      else this.whenDone(backend.drain(), () => this.endDrain());
    } catch (error) {
      this.fault ??= { error };
    }
  }

  private endDrain(): void {
    this.markSummed(this.draining);
    this.draining = 0;
    this.lastDrainMs = this.clock.nowMs;
  }

  /** Outcomes from a back end that has been replaced are ignored. */
  private whenDone(work: Promise<void>, onDone: () => unknown): void {
    const { backend } = this;
    work.then(
      () => backend === this.backend && onDone(),
      (error: unknown) => backend === this.backend && (this.fault ??= { error }),
    );
  }

  private markSummed(batches: number): void {
    for (const end = this.summed + batches; this.summed < end; this.summed++) {
      const batch = this.kept.at(this.summed);
      // Results of drained batches are in, even if the promise that says so is a step behind.
      if (isUnfinished(batch)) batch.slot.finish();
      this.detectorTimeS = batch.shape.detectorTimeS ?? null;
      if (batch.shape.pieces) this.piecedWords -= batch.shape.inputWords;
    }
  }
}
