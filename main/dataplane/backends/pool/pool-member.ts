import { MessageChannel, type MessagePort, SHARE_ENV, Worker } from 'node:worker_threads';
import { compiledPath } from '../../../runtime/paths.js';
import type { BatchWork } from '../backend.js';
import { type Job, type Reply, resultsAt, SLOT_HEADER_WORDS, type WorkerStart } from './jobs.js';

/** Below this, a copy costs less than passing the memory on does. */
const MIN_IN_PLACE_BYTES = 2 ** 19;

interface Waiter {
  resolve(): void;
  reject(error: Error): void;
}

interface Slot {
  words: Uint32Array;
  isDone: Int32Array;
  running: (Waiter & { results: Uint32Array; resultsAt: number }) | undefined;
}

/** The pool's end of one worker. Batches travel in shared memory, and their end is polled: a message would be slower. */
export class PoolMember {
  /** Resolves when the worker has its back end. */
  readonly opened: Promise<void>;
  readonly ended: Promise<void>;
  batchesInFlight = 0;
  private readonly wakeCount = new Int32Array(new SharedArrayBuffer(4));
  private readonly port: MessagePort;
  private readonly slots: Slot[] = [];
  private readonly asked: Waiter[] = [];
  private fault: Error | undefined;

  constructor(api: WorkerStart['api']) {
    const { port1, port2 } = new MessageChannel();
    const workerData: WorkerStart = { api, wakeCount: this.wakeCount, port: port2 };
    const worker = new Worker(compiledPath('main/dataplane/backends/pool/backend.worker.js'), {
      workerData,
      transferList: [port2],
      env: SHARE_ENV,
    })
      .on('error', (error) => this.fail(error))
      .on('exit', () => this.fail(new Error('its thread has ended')));
    this.ended = new Promise((resolve) => worker.once('exit', () => resolve()));
    this.port = port1.on('message', (reply: Reply) =>
      'error' in reply ? this.fail(new Error(reply.error)) : this.asked.shift()?.resolve(),
    );
    this.opened = new Promise((resolve, reject) => this.asked.push({ resolve, reject }));
  }

  get isLost(): boolean {
    return this.fault !== undefined;
  }

  ask(job: Job): Promise<void> {
    if (this.fault) return Promise.reject(this.fault);
    this.send(job);
    return new Promise((resolve, reject) => this.asked.push({ resolve, reject }));
  }

  run(batch: BatchWork): Promise<void> {
    if (this.fault) return Promise.reject(this.fault);
    const { input, scratchWords, results } = batch;
    const free = this.slots.findIndex(({ running }) => !running);
    const index = free < 0 ? this.slots.length : free;
    const isInPlace = input.buffer instanceof SharedArrayBuffer && input.byteLength >= MIN_IN_PLACE_BYTES;
    const inputWords = isInPlace ? 0 : input.length;
    const words = resultsAt(inputWords) + results.length;
    const isTooSmall = (this.slots.at(index)?.words.length ?? 0) < words;
    const memory = isTooSmall ? new SharedArrayBuffer(8 * words) : undefined;
    if (memory)
      this.slots[index] = { words: new Uint32Array(memory), isDone: new Int32Array(memory, 0, 1), running: undefined };
    const slot = this.slots[index];
    slot.isDone[0] = 0;
    if (!isInPlace) slot.words.set(input, SLOT_HEADER_WORDS);
    this.send({
      kind: 'run',
      slot: index,
      memory,
      input: isInPlace ? input : undefined,
      inputWords,
      scratchWords,
      resultWords: results.length,
    });
    this.batchesInFlight++;
    return new Promise(
      (resolve, reject) => (slot.running = { results, resultsAt: resultsAt(inputWords), resolve, reject }),
    );
  }

  /** True if a batch has ended. */
  poll(): boolean {
    const before = this.batchesInFlight;
    for (const slot of this.slots) {
      if (!slot.running || Atomics.load(slot.isDone, 0) === 0) continue;
      const { results, resultsAt: at } = slot.running;
      results.set(slot.words.subarray(at, at + results.length));
      slot.running.resolve();
      slot.running = undefined;
      this.batchesInFlight--;
    }
    return this.batchesInFlight < before;
  }

  /** The worker ends by itself, since a driver must not be cut off at work. */
  close(): void {
    this.send({ kind: 'close' });
    this.fail(new Error('The back end is closed'));
  }

  private send(job: Job): void {
    this.port.postMessage(job);
    Atomics.add(this.wakeCount, 0, 1);
    Atomics.notify(this.wakeCount, 0);
  }

  private fail(error: Error): void {
    this.fault ??= error;
    for (const waiter of [...this.asked.splice(0), ...this.slots.splice(0).map(({ running }) => running)])
      waiter?.reject(this.fault);
  }
}
