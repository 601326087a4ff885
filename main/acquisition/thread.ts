import { type MessagePort, parentPort, SHARE_ENV, Worker } from 'node:worker_threads';
import { InputError, messageOf } from '../../common/errors.js';
import { compiledPath } from '../paths.js';

type Method<Service, Name extends keyof Service> = Extract<Service[Name], (...parameters: never[]) => unknown>;

interface Call {
  id: number;
  method: string;
  parameters: unknown[];
}

interface Reply {
  id: number;
  value?: unknown;
  error?: string | [place: string, problem: string, remedy: string];
}

/** An object on a thread of its own, whose methods are called by message. */
export class Thread<Service> {
  /** Why it ended. Every call then rejects. */
  death: Error | undefined;
  private readonly worker: Worker;
  private readonly pending = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  private lastId = 0;

  /** `module` calls `serve`. The environment is shared, since Dawn reads the process's. */
  constructor(module: string) {
    this.worker = new Worker(compiledPath(module), { env: SHARE_ENV });
    this.worker.on('message', ({ id, value, error }: Reply) => {
      const call = this.pending.get(id);
      this.pending.delete(id);
      if (error === undefined) call?.resolve(value);
      else call?.reject(typeof error === 'string' ? new Error(error) : new InputError(...error));
    });
    this.worker.on('error', (error) => this.die(error));
    this.worker.on('exit', () => this.die(new Error('its thread has ended')));
  }

  call<Name extends keyof Service & string>(
    method: Name,
    ...parameters: Parameters<Method<Service, Name>>
  ): Promise<Awaited<ReturnType<Method<Service, Name>>>> {
    return this.death ? Promise.reject(this.death) : this.post(method, parameters);
  }

  async terminate(): Promise<void> {
    this.die(new Error('its thread was ended'));
    await this.worker.terminate();
  }

  /** Like `terminate`, but only once `method` has answered, which may be never. */
  async terminateAfter(method: keyof Service & string): Promise<void> {
    const isAlive = !this.death;
    this.die(new Error('its thread was ended'));
    if (isAlive) await this.post(method, []).catch(() => undefined);
    await this.worker.terminate();
  }

  private post<Result>(method: string, parameters: unknown[]): Promise<Result> {
    return new Promise((resolve, reject) => {
      const id = ++this.lastId;
      this.pending.set(id, { resolve, reject });
      this.worker.postMessage({ id, method, parameters } satisfies Call);
    });
  }

  private die(error: Error): void {
    this.death ??= error;
    for (const call of this.pending.values()) call.reject(this.death);
    this.pending.clear();
  }
}

/** The other end of a `Thread`. Calls start in the order in which they were made. */
export function serve(service: object): void {
  const port = parentPort as MessagePort;
  const methods = service as Record<string, (...parameters: unknown[]) => unknown>;
  const answer = async ({ id, method, parameters }: Call): Promise<Reply> => {
    try {
      return { id, value: await methods[method](...parameters) };
    } catch (error) {
      return { id, error: error instanceof InputError ? [error.place, error.problem, error.remedy] : messageOf(error) };
    }
  };
  port.on('message', (call: Call) => void answer(call).then((reply) => port.postMessage(reply)));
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
