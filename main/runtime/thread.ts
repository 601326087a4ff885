import { type MessagePort, parentPort, SHARE_ENV, Worker } from 'node:worker_threads';
import { type Calls, connectCalls, type Endpoint, RemoteService } from './calls.js';
import { compiledPath } from './paths.js';

const endpointOf = (port: Worker | MessagePort): Endpoint => ({
  post: (message) => port.postMessage(message),
  listen: (onMessage) => port.on('message', onMessage),
});

/** An object on a thread of its own, whose methods are called by message. */
export class Thread<Service> extends RemoteService<Service> {
  /** Public so that a test can make it fail. */
  readonly worker: Worker;

  /** `module` calls `serve`, and may call the methods of `listener`. The environment is shared, since Dawn reads it. */
  constructor(module: string, listener: object = {}) {
    const worker = new Worker(compiledPath(module), { env: SHARE_ENV });
    super(endpointOf(worker), listener);
    this.worker = worker;
    this.worker.on('error', (error) => this.die(error));
    this.worker.on('exit', () => this.die(new Error('its thread has ended')));
  }

  async terminate(): Promise<void> {
    this.die(new Error('its thread was ended'));
    await this.worker.terminate();
  }

  /** Like `terminate`, but only once `method` has answered, which may be never. */
  async terminateAfter(method: keyof Service & string): Promise<void> {
    const isAlive = !this.death;
    this.die(new Error('its thread was ended'));
    if (isAlive) await this.calls.$call(method).catch(() => undefined);
    await this.worker.terminate();
  }
}

/** The other end of a `Thread`. Returns the means to call that thread's listener. */
export function serve<Listener extends object>(service: object): Calls<Listener> {
  return connectCalls(endpointOf(parentPort as MessagePort), service);
}

/** Whether the work settled in time, one way or the other. */
export function settlesWithin(work: Promise<unknown>, timeoutMs: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, timeoutMs, false);
    const onSettled = (): void => {
      clearTimeout(timer);
      resolve(true);
    };
    work.then(onSettled, onSettled);
  });
}
