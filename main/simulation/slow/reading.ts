import type { CreateEmulator } from '../emulators/device-emulator.js';
import { SlowEmulator, type SlowOptions } from './slow-emulator.js';

/** Nothing is known of what it measures, so it reads zero. */
const createReading: CreateEmulator<SlowOptions['settings']> = ({ settings }) => ({
  server: new SlowEmulator({ settings, value: () => 0 }),
});

export default createReading;
