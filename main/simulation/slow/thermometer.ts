import type { CreateEmulator } from '../emulators/device-emulator.js';
import { hallTemperatureDegC } from '../hall-temperature.js';
import { SlowEmulator, type SlowOptions } from './slow-emulator.js';

const createThermometer: CreateEmulator<SlowOptions['settings']> = ({ settings }) => ({
  server: new SlowEmulator({ settings, value: hallTemperatureDegC }),
});

export default createThermometer;
