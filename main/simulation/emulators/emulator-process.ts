import { type ChildProcess, fork } from 'node:child_process';
import { InputError } from '../../../common/text/errors.js';
import type { Setup } from '../../../common/setup/setup.js';
import { compiledPath } from '../../runtime/paths.js';
import type { EmulatorCalls, EmulatorReply, EmulatorRequest } from './emulator-messages.js';
import { type Emulators, withPorts } from './emulators.js';

export type { Emulators };

class EmulatorChild {
  private readonly waiting = new Map<number, (reply: EmulatorReply) => void>();
  private readonly ended: Promise<void>;
  private nextId = 0;

  constructor(private readonly child: ChildProcess) {
    child.on('message', (reply: EmulatorReply) => this.waiting.get(reply.id)?.(reply));
    this.ended = new Promise<void>((resolve) => child.on('exit', () => resolve()).on('error', () => resolve()));
    void this.ended.then(() => {
      for (const [id, settle] of this.waiting) settle({ id, error: 'The emulators have ended' });
    });
  }

  async ask<Call extends keyof EmulatorCalls>(
    call: Call,
    argument: Parameters<EmulatorCalls[Call]>[0],
  ): Promise<Awaited<ReturnType<EmulatorCalls[Call]>>> {
    const id = this.nextId++;
    const { result, error } = await new Promise<EmulatorReply>((settle) => {
      this.waiting.set(id, settle);
      this.child.send({ id, call, argument } satisfies EmulatorRequest, (failure) => {
        if (failure) settle({ id, error: 'The emulators have ended' });
      });
    });
    this.waiting.delete(id);
    if (typeof error === 'string') throw new Error(error);
    if (error) throw new InputError(error.place, error.problem, error.remedy);
    return result as Awaited<ReturnType<EmulatorCalls[Call]>>;
  }

  /** The child holds nothing that has to be saved. */
  close(): Promise<void> {
    this.child.kill('SIGKILL');
    return this.ended;
  }
}

/** Runs the setup's emulators on free loopback ports, in a child process that ends with this one. */
export async function startEmulators(setup: Setup): Promise<Emulators> {
  const child = new EmulatorChild(
    fork(compiledPath('main/simulation/emulators/emulator.child.js'), {
      execArgv: [],
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    }),
  );
  const ports = await child.ask('start', setup).catch(async (error: unknown) => {
    await child.close();
    throw error;
  });
  return {
    ports,
    addressed: (current) => withPorts(current, ports),
    update: (changed) => child.ask('update', changed),
    inject: (fault) => child.ask('inject', fault),
    clear: (fault) => child.ask('clear', fault),
    truth: (options) => child.ask('truth', options),
    close: () => child.close(),
  };
}
