import { suppliedPlanes } from '../../devices/supplies/limits.js';
import type { CreateEmulator } from '../emulators/device-emulator.js';
import { asMounted } from '../mounting.js';
import { SlowEmulator, type SlowOptions } from './slow-emulator.js';

/** Reads the x position of its first plane. */
const createStage: CreateEmulator<SlowOptions['settings'] & { planes: string[] }> = ({ settings }, world) => {
  const value = (): number => suppliedPlanes(settings.planes, world.setup).map(asMounted).at(0)?.positionMm[0] ?? 0;
  return { server: new SlowEmulator({ settings, value }) };
};

export default createStage;
