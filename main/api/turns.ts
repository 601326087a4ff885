import { performance } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';

/** Of this thread's time, while a supply ramps down. Each step of a ramp needs the thread several times. */
const MAX_LOAD = 0.2;
const LOAD_POLL_MS = 10;
const BACKLOG_POLL_MS = 100;
/** On a computer that is busy anyway, requests are still answered. */
const MAX_REST_MS = 1000;

/**
 * Lets requests in one at a time, in the order in which they asked, so that timers and the devices' answers are served
 * between any two. While `mustRest`, it also leaves most of the thread's time to those.
 */
export class Turns {
  private readonly waiting: (() => void)[] = [];
  private sinceLast = performance.eventLoopUtilization();
  private isScheduled = false;

  constructor(private readonly mustRest: () => boolean) {}

  /** A client that floods the engine with queries waits until the supplies are down. */
  async next(isFlooding = false): Promise<void> {
    while (isFlooding && this.mustRest()) await sleep(BACKLOG_POLL_MS);
    if (!this.isScheduled) setImmediate(() => this.letIn());
    this.isScheduled = true;
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  private letIn(): void {
    const { active, idle, utilization } = performance.eventLoopUtilization(this.sinceLast);
    if (utilization > MAX_LOAD && active + idle < MAX_REST_MS && this.mustRest()) {
      return void setTimeout(() => this.letIn(), LOAD_POLL_MS);
    }
    this.sinceLast = performance.eventLoopUtilization();
    this.waiting.shift()!();
    this.isScheduled = this.waiting.length > 0;
    if (this.isScheduled) setImmediate(() => this.letIn());
  }
}
