import { InputError, messageOf } from '../../../common/text/errors.js';
import type { EmulatorCalls, EmulatorReply, EmulatorRequest } from './emulator-messages.js';
import type { Emulators } from './emulators.js';
import { openEmulators } from './world.js';

let world: Emulators;

const calls: EmulatorCalls = {
  start: async (setup) => (world = await openEmulators(setup)).ports,
  update: (setup) => world.update(setup),
  inject: (fault) => world.inject(fault),
  clear: (fault) => world.clear(fault),
  truth: (options) => world.truth(options),
};

async function answer({ id, call, argument }: EmulatorRequest): Promise<EmulatorReply> {
  try {
    return { id, result: await calls[call](argument as never) };
  } catch (error) {
    if (!(error instanceof InputError)) return { id, error: messageOf(error) };
    return { id, error: { place: error.place, problem: error.problem, remedy: error.remedy } };
  }
}

process.on('message', (request: EmulatorRequest) => {
  void answer(request).then((reply) => process.send?.(reply, () => undefined));
});
// The channel closes however the parent ends.
process.on('disconnect', () => process.exit());
// Ctrl-C reaches the whole process group, and the parent needs its devices to stop the run.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => undefined);
