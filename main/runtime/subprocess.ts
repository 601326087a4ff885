import { type ChildProcess, fork, type ForkOptions, type Serializable } from 'node:child_process';
import { connectCalls, RemoteService } from './calls.js';
import { compiledPath } from './paths.js';

const OPTIONS: ForkOptions & { windowsHide: boolean } = {
  execArgv: [],
  serialization: 'advanced',
  stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  windowsHide: true,
};

/** A message is lost only if the other end has gone, and its end is reported separately. */
const ignoreFailure = (): void => {};

/** Like a `Thread`, but in a child process, for work that may kill whoever does it or must not share their time. */
export class Subprocess<Service> extends RemoteService<Service> {
  private readonly child: ChildProcess;
  private readonly ended: Promise<void>;

  /** `module` calls `serveParent`. Once it has ended, calls reject with `endMessage` and the exit status. */
  constructor(module: string, endMessage: string, parameters: string[] = []) {
    const child = fork(compiledPath(module), parameters, OPTIONS);
    super({
      post: (message) => child.send(message as Serializable, ignoreFailure),
      listen: (onMessage) => child.on('message', onMessage),
    });
    this.child = child;
    this.ended = new Promise<Error>((resolve) => {
      child.on('error', resolve);
      child.on('exit', (status, signal) => resolve(new Error(`${endMessage} (${signal ?? status})`)));
    }).then((error) => this.die(error));
  }

  /** Lets it finish its work and end by itself. */
  close(): Promise<void> {
    if (this.child.connected) this.child.disconnect();
    return this.ended;
  }

  kill(): Promise<void> {
    this.child.kill('SIGKILL');
    return this.ended;
  }
}

/** The other end of a `Subprocess`. `onClose` runs when the parent closes it or ends, and must let this process end. */
export function serveParent(service: object, onClose: () => void): void {
  // Ctrl-C and service managers signal the whole process group, but the parent needs its children to end its run.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});
  process.on('disconnect', onClose);
  connectCalls(
    {
      post: (message) => process.send!(message, ignoreFailure),
      listen: (onMessage) => process.on('message', onMessage),
    },
    service,
  );
}
