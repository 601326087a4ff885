import { ANSWER_CODE, type QueueStatus, RequestError } from '../../../common/api/coprocessor.js';
import type { BackendChoice } from '../../../common/trigger/trigger.js';
import { Thread } from '../../runtime/thread.js';
import type { EventComputer } from './event-computer.js';
import { PipelineQueue } from './pipeline-queue.js';

/** Answers admitted requests on this machine. A pipeline gets its queue, thread and back end when first asked for. */
export class LocalService {
  private readonly queues = new Map<string, PipelineQueue>();
  private readonly threads = new Map<string, Thread<EventComputer>>();
  private isClosed = false;

  constructor(private readonly backend: BackendChoice) {}

  request(pipeline: string, payload: Uint8Array): Promise<Uint8Array> {
    if (this.isClosed) return Promise.reject(new RequestError(ANSWER_CODE.unavailable, 'The service is ending.'));
    let queue = this.queues.get(pipeline);
    if (!queue) {
      queue = new PipelineQueue(pipeline, (all) =>
        this.threadOf(pipeline).call('compute', pipeline, this.backend, all),
      );
      this.queues.set(pipeline, queue);
    }
    return queue.request(payload);
  }

  status(): QueueStatus[] {
    return [...this.queues.values()].map((queue) => queue.status());
  }

  /** What has been accepted is still answered. */
  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([...this.queues.values()].map((queue) => queue.emptied()));
    const threads = [...this.threads.values()];
    await Promise.allSettled(threads.map((thread) => thread.terminateAfter('close')));
  }

  private threadOf(pipeline: string): Thread<EventComputer> {
    let thread = this.threads.get(pipeline);
    if (!thread || thread.death) {
      this.threads.set(pipeline, (thread = new Thread('main/analysis/coprocessor/event-computer.worker.js')));
    }
    return thread;
  }
}
