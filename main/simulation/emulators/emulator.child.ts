import { serveParent } from '../../runtime/subprocess.js';
import type { EmulatorService } from './emulator-process.js';
import type { Emulators } from './emulators.js';
import { openEmulators } from './world.js';

let world: Required<Emulators>;

const service: EmulatorService = {
  start: async (setup) => (world = await openEmulators(setup)).ports,
  update: (setup) => world.update(setup),
  inject: (fault) => world.inject(fault),
  clear: (fault) => world.clear(fault),
  truth: (options) => world.truth(options),
  busyThreadIds: () => world.busyThreadIds(),
};

serveParent(service, () => process.exit());
