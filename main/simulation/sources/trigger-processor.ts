import type { CreateEmulator } from '../emulators/device-emulator.js';
import { TriggerProcessorEmulator } from './control-ports.js';
import { sourceBankOf } from './source.js';

/** Measures the latency of decisions against the schedule of the emulated sources. */
const createTriggerProcessor: CreateEmulator = (_device, world) => {
  const server = new TriggerProcessorEmulator();
  return {
    server,
    start() {
      const bank = sourceBankOf(world);
      if (bank) bank.onStart = (run) => server.start(run);
    },
  };
};

export default createTriggerProcessor;
