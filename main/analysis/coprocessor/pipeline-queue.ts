import { setImmediate as endOfTurn } from 'node:timers/promises';
import {
  ANSWER_CODE,
  BATCH_SIZE_BINS,
  MAX_BATCH_EVENTS,
  type QueueStatus,
  RequestError,
} from '../../../common/api/coprocessor.js';
import { messageOf } from '../../../common/text/errors.js';
import { joinParts, splitParts } from './byte-parts.js';
import type { ComputedEvents } from './event-computer.js';

export const MAX_WAITING = { events: 1024, bytes: 2 ** 26 };

interface Request {
  payload: Uint8Array;
  resolve(reply: Uint8Array): void;
  reject(error: RequestError): void;
}

/**
 * First come, first served: a batch is whatever has arrived while the last was computed. Only one is in flight, since
 * a device runs them in turn, and smaller batches would keep clients that wait for their answers waiting longer.
 */
export class PipelineQueue {
  private readonly waiting: Request[] = [];
  private waitingBytes = 0;
  private working: Promise<void> | undefined;
  private readonly counts: Omit<QueueStatus, 'waiting'>;

  constructor(
    private readonly pipeline: string,
    private readonly compute: (joinedPayloads: Uint8Array) => Promise<ComputedEvents>,
  ) {
    const batchSizes = new Array<number>(BATCH_SIZE_BINS).fill(0);
    this.counts = { pipeline, backend: null, gpuLoss: null, events: 0, batchSizes };
  }

  request(payload: Uint8Array): Promise<Uint8Array> {
    const { waiting } = this;
    if (waiting.length >= MAX_WAITING.events || this.waitingBytes + payload.length > MAX_WAITING.bytes) {
      const message = `Overloaded: ${waiting.length} events wait for ${this.pipeline}. Send this one again later.`;
      return Promise.reject(new RequestError(ANSWER_CODE.unavailable, message));
    }
    return new Promise((resolve, reject) => {
      waiting.push({ payload, resolve, reject });
      this.waitingBytes += payload.length;
      this.working ??= this.work();
    });
  }

  status(): QueueStatus {
    return { ...structuredClone(this.counts), waiting: this.waiting.length };
  }

  /** Resolves when every request has its answer. */
  async emptied(): Promise<void> {
    await this.working;
  }

  private async work(): Promise<void> {
    // Requests that are in their sockets already join the first batch.
    await endOfTurn();
    while (this.waiting.length > 0) {
      const batch = this.waiting.splice(0, MAX_BATCH_EVENTS);
      for (const { payload } of batch) this.waitingBytes -= payload.length;
      await this.answer(batch);
    }
    this.working = undefined;
  }

  private async answer(batch: Request[]): Promise<void> {
    const { counts } = this;
    try {
      const { replies, backend, gpuLoss } = await this.compute(joinParts(batch.map(({ payload }) => payload)));
      Object.assign(counts, { backend, gpuLoss, events: counts.events + batch.length });
      counts.batchSizes[Math.ceil(Math.log2(batch.length))]++;
      splitParts(replies).forEach((reply, event) => batch[event].resolve(reply));
    } catch (error) {
      if (batch.length === 1) {
        return batch[0].reject(new RequestError(ANSWER_CODE.failed, `${this.pipeline} failed: ${messageOf(error)}`));
      }
      // Halving finds the event that is to blame, so that the others still get their results.
      await this.answer(batch.slice(0, batch.length >> 1));
      await this.answer(batch.slice(batch.length >> 1));
    }
  }
}
