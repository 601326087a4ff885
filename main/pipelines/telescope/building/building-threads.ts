import { availableParallelism } from 'node:os';
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { compiledPath } from '../../../runtime/paths.js';
import type { BuildingRules } from './rules.js';
import type { BuiltTimeSlice, TimeSliceTask } from './time-slice-builder.js';

/** For receiving, recording and the trigger itself. */
const RESERVED_CORES = 3;
/** More than these the trigger's thread cannot keep busy. */
const MAX_THREADS = 12;
/** A time slice takes milliseconds, so the thread has died. */
const REPLY_TIMEOUT_MS = 30_000;

/** `rules` come only when they have changed. */
export type Order = { task: TimeSliceTask; rules?: BuildingRules };
/** `isInPlace`: the list lies in the memory that came with the task. */
export type Reply = { built: BuiltTimeSlice; isInPlace: boolean } | { error: string };

/** Gives the result, or undefined if it is not there yet and `mustWait` is false. */
export type Job = (mustWait: boolean) => BuiltTimeSlice | undefined;

export function spareThreads(): number {
  return Math.max(0, Math.min(MAX_THREADS, availableParallelism() - RESERVED_CORES));
}

/** Its replies are fetched, not awaited, since the trigger calls its builder synchronously. */
export class BuildingThread {
  private readonly port: MessagePort;
  private readonly replies = new Int32Array(new SharedArrayBuffer(4));
  private readonly unanswered: { reply?: Reply }[] = [];
  private repliesRead = 0;
  private sentRules: BuildingRules | undefined;

  constructor() {
    const { port1, port2: port } = new MessageChannel();
    this.port = port1;
    const module = compiledPath('main/pipelines/telescope/building/time-slice.worker.js');
    new Worker(module, { workerData: { port, replies: this.replies }, transferList: [port] }).unref();
  }

  start(rules: BuildingRules, task: TimeSliceTask): Job {
    const ticket: { reply?: Reply } = {};
    this.unanswered.push(ticket);
    this.port.postMessage({ task, rules: rules === this.sentRules ? undefined : rules } satisfies Order);
    this.sentRules = rules;
    return (mustWait) => {
      while (!ticket.reply) if (!this.readReply(mustWait)) return undefined;
      if ('error' in ticket.reply) throw new Error(`frames could not be built: ${ticket.reply.error}`);
      const { built, isInPlace } = ticket.reply;
      // A message brings the same memory as a new object, which a GPU would pin a second time.
      if (isInPlace) built.list.words = task.list.words;
      return built;
    };
  }

  private readReply(mustWait: boolean): boolean {
    if (Atomics.load(this.replies, 0) === this.repliesRead) {
      if (!mustWait) return false;
      const outcome = Atomics.wait(this.replies, 0, this.repliesRead, REPLY_TIMEOUT_MS);
      if (outcome === 'timed-out') throw new Error('a thread that builds frames does not answer');
      // The wake-up may belong to a reply that has been read already.
      return true;
    }
    this.repliesRead = (this.repliesRead + 1) | 0;
    const [ticket] = this.unanswered.splice(0, 1);
    ticket.reply = receiveMessageOnPort(this.port)?.message as Reply;
    return true;
  }
}

const started: BuildingThread[] = [];

/** They serve one run after another, cost nothing while idle, and end with the thread that started them. */
export function buildingThreads(count: number): BuildingThread[] {
  while (started.length < count) started.push(new BuildingThread());
  return started.slice(0, count);
}
