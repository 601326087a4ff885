import type { Setup } from '../../../common/setup/setup.js';
import { Subprocess } from '../../runtime/subprocess.js';
import { type Emulators, withPorts } from './emulators.js';

export type { Emulators };

/** What the parent may ask of the child, `start` first. */
export interface EmulatorService extends Pick<Emulators, 'update' | 'inject' | 'clear' | 'truth'> {
  start(setup: Setup): Promise<Emulators['ports']>;
  busyThreadIds(): Promise<number[]>;
}

/** Runs the setup's emulators on free loopback ports, in a child process that ends with this one. */
export async function startEmulators(setup: Setup): Promise<Emulators> {
  const child = new Subprocess<EmulatorService>(
    'main/simulation/emulators/emulator.child.js',
    'The emulators have ended',
  );
  const ports = await child.call('start', setup).catch(async (error: unknown) => {
    await child.kill();
    throw error;
  });
  return {
    ports,
    addressed: (current) => withPorts(current, ports),
    update: (changed) => child.call('update', changed),
    inject: (fault) => child.call('inject', fault),
    clear: (fault) => child.call('clear', fault),
    truth: (options) => child.call('truth', options),
    busyThreadIds: () => child.call('busyThreadIds'),
    // The child holds nothing that has to be saved.
    close: () => child.kill(),
  };
}
