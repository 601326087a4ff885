import { EventEmitter } from 'node:events';
import type { NatsConnection } from '@nats-io/transport-node';
import { type CoprocessorStatus, type WorkerStatus, workerStatusSchema } from '../../../../common/api/coprocessor.js';
import { nowMs } from '../../../runtime/clock.js';
import { listen, parseMessage, SUBJECT } from './connection.js';

export const HEARTBEAT_MS = 1000;
const LOST_AFTER_MS = 3500;
const FORGOTTEN_AFTER_MS = 600_000;

/** The workers on a NATS server, known by their heartbeats. */
export class WorkerDirectory extends EventEmitter<{ heard: []; loss: [] }> {
  private readonly workers = new Map<string, { status: WorkerStatus; heardMs: number; isLost: boolean }>();
  private readonly timer = setInterval(() => this.check(), HEARTBEAT_MS / 2).unref();

  constructor(nats: NatsConnection) {
    super();
    listen(nats, SUBJECT.workerStatus, (message) => {
      const status = parseMessage(workerStatusSchema, message);
      if (!status) return;
      if (status.isLeaving) return void this.workers.delete(status.id);
      this.workers.set(status.id, { status, heardMs: nowMs(), isLost: false });
      this.emit('heard');
    });
    nats.publish(SUBJECT.rollCall);
  }

  list(): NonNullable<CoprocessorStatus['nats']>['workers'] {
    return [...this.workers.values()].map(({ status, heardMs, isLost }) => ({
      ...status,
      silentS: (nowMs() - heardMs) / 1000,
      isLost,
    }));
  }

  close(): void {
    clearInterval(this.timer);
  }

  private check(): void {
    for (const [id, worker] of this.workers) {
      const silentMs = nowMs() - worker.heardMs;
      if (silentMs > FORGOTTEN_AFTER_MS) this.workers.delete(id);
      if (worker.isLost || silentMs < LOST_AFTER_MS) continue;
      worker.isLost = true;
      // What it held waits there no longer.
      for (const counts of [...worker.status.queues, ...worker.status.clients]) counts.waiting = 0;
      this.emit('loss');
    }
  }
}
