import type { PlaneSetup, Setup } from '../../../common/setup/setup.js';
import { suppliedPlanes } from '../../devices/supplies/limits.js';
import type { Terminals } from '../../devices/supplies/settings.js';
import type { CreateEmulator } from '../emulators/device-emulator.js';
import { hallTemperatureDegC } from '../hall-temperature.js';
import { biasSign } from '../mounting.js';
import { KeithleyEmulator, type KeithleyOptions } from './keithley-emulator.js';
import { type Load, parallelLoad, sensorLoad } from './loads.js';

const LEAKAGE_A_PER_MM2 = 5e-9;
/** Above the most that a chip may be given. */
const BREAKDOWN_MARGIN_V = 3;

function leakageOf(plane: PlaneSetup, setup: Setup): Load {
  const { columns, rows, pitchMm, bias } = setup.chips[plane.chip];
  return sensorLoad(() => ({
    polarity: biasSign(plane, setup),
    breakdownV: bias.maxV + BREAKDOWN_MARGIN_V,
    leakageA: LEAKAGE_A_PER_MM2 * columns * rows * pitchMm[0] * pitchMm[1],
    temperatureDegC: hallTemperatureDegC(),
  }));
}

/** A Keithley, with the leakage current of its planes as the load. */
const createBiasSupply: CreateEmulator<{ planes: string[]; terminals?: Terminals }> = (
  { name, kind, settings },
  { setup },
) => {
  const planes = suppliedPlanes(settings.planes, setup);
  const load = parallelLoad(planes.map((plane) => leakageOf(plane, setup)));
  const server = new KeithleyEmulator({ kind: kind as KeithleyOptions['kind'], load, wiredTo: settings.terminals });
  const { output } = server;
  const supply = { name, voltagesV: () => [output.voltageV], biases: planes.map(({ geometry }) => geometry.name) };
  if (planes.length === 0) return { server, supply };
  return {
    server,
    supply,
    faults: ['hv-trip'],
    update(faults) {
      if (faults.some((fault) => fault.kind === 'hv-trip' && (fault.device ?? name) === name)) output.trip();
      else output.clearTrip();
    },
  };
};

export default createBiasSupply;
