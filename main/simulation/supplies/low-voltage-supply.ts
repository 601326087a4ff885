import { suppliedPlanes } from '../../devices/supplies/limits.js';
import { LV_CHANNELS } from '../../devices/supplies/settings.js';
import type { CreateEmulator, EmulatedSupply } from '../emulators/device-emulator.js';
import { Hmp4040Emulator } from './hmp4040-emulator.js';
import { type Load, resistorLoad } from './loads.js';

/** A working low-voltage channel draws this share of the limit that the setup first gave it. */
const LV_LOAD_SHARE = 0.4;

function lowVoltageLoads(settings: Partial<Record<string, number>>): (Load | undefined)[] {
  return LV_CHANNELS.map((channel) => {
    const [voltageV, complianceA = 1] = [settings[`voltage${channel}V`], settings[`compliance${channel}A`]];
    return voltageV ? resistorLoad(voltageV / (LV_LOAD_SHARE * complianceA)) : undefined;
  });
}

/** An HMP4040 that powers its planes' chips. */
const createLowVoltageSupply: CreateEmulator = ({ name, settings }, world) => {
  const server = new Hmp4040Emulator({ loads: lowVoltageLoads(settings as Record<string, number>) });
  const { outputs } = server;
  const powers: NonNullable<EmulatedSupply['powers']> = {
    planes: suppliedPlanes(settings.planes as string[], world.setup).map(({ geometry }) => geometry.name),
    // A chip needs every channel that the setup gives a voltage.
    isOn() {
      const latest = world.setup.devices.find((device) => device.name === name)!.settings;
      return outputs.every((output, index) => latest[`voltage${index + 1}V`] === undefined || output.settings.isOn);
    },
  };
  for (const output of outputs) output.onSwitch = () => powers.onSwitch?.();
  return { server, supply: { name, voltagesV: () => outputs.map(({ voltageV }) => voltageV), powers } };
};

export default createLowVoltageSupply;
