import { InputError } from '../../../common/text/errors.js';
import type { DeviceSetup, PlaneSetup, Setup } from '../../../common/setup/setup.js';
import { suppliedPlanes } from '../../devices/supplies/limits.js';
import { LV_CHANNELS, type Terminals } from '../../devices/supplies/settings.js';
import type { ScpiServer } from '../../protocols/scpi/server.js';
import { asMounted } from '../mupix/true-geometry.js';
import { SlowEmulator, type SlowOptions } from '../slow/slow-emulator.js';
import type { EmulatedOutput } from '../supplies/emulated-output.js';
import { Hmp4040Emulator } from '../supplies/hmp4040-emulator.js';
import { KeithleyEmulator } from '../supplies/keithley-emulator.js';
import { type Load, parallelLoad, resistorLoad, sensorLoad } from '../supplies/loads.js';

const LEAKAGE_A_PER_MM2 = 5e-9;
/** Above the most that a chip may be given. */
const BREAKDOWN_MARGIN_V = 3;
/** A working low-voltage channel draws this share of the limit that the setup first gave it. */
const LV_LOAD_SHARE = 0.4;
const HALL = { meanDegC: 24, swingDegC: 0.4, periodMs: 600_000 };

/** An emulated SCPI instrument. */
export interface Instrument {
  server: ScpiServer;
  outputs: EmulatedOutput[];
  /** The names of the planes that its first output biases. */
  biases: string[];
  /** The names of the planes whose chips its outputs power. */
  powers?: string[];
}

/** The air conditioning's cycle. */
function hallTemperatureDegC(): number {
  return HALL.meanDegC + HALL.swingDegC * Math.sin((2 * Math.PI * performance.now()) / HALL.periodMs);
}

export function biasSign(plane: PlaneSetup, setup: Setup): 1 | -1 {
  return setup.chips[plane.chip].bias.polarity === 'positive' ? 1 : -1;
}

function leakageOf(plane: PlaneSetup, setup: Setup): Load {
  const { columns, rows, pitchMm, bias } = setup.chips[plane.chip];
  return sensorLoad(() => ({
    polarity: biasSign(plane, setup),
    breakdownV: bias.maxV + BREAKDOWN_MARGIN_V,
    leakageA: LEAKAGE_A_PER_MM2 * columns * rows * pitchMm[0] * pitchMm[1],
    temperatureDegC: hallTemperatureDegC(),
  }));
}

function lowVoltageLoads(settings: Partial<Record<string, number>>): (Load | undefined)[] {
  return LV_CHANNELS.map((channel) => {
    const [voltageV, complianceA = 1] = [settings[`voltage${channel}V`], settings[`compliance${channel}A`]];
    return voltageV ? resistorLoad(voltageV / (LV_LOAD_SHARE * complianceA)) : undefined;
  });
}

/** `setupNow` gives the setup with its latest changes. */
export function createInstrument({ name, kind, settings }: DeviceSetup, setupNow: () => Setup): Instrument {
  const planes = (): PlaneSetup[] => suppliedPlanes((settings.planes ?? []) as string[], setupNow());
  const gauge = (value: () => number): Instrument => ({
    server: new SlowEmulator({ settings: settings as SlowOptions['settings'], value }),
    outputs: [],
    biases: [],
  });
  switch (kind) {
    case 'keithley-2450':
    case 'keithley-2410': {
      const load = parallelLoad(planes().map((plane) => leakageOf(plane, setupNow())));
      const server = new KeithleyEmulator({ kind, load, wiredTo: settings.terminals as Terminals | undefined });
      return { server, outputs: [server.output], biases: planes().map(({ geometry }) => geometry.name) };
    }
    case 'hmp4040': {
      const server = new Hmp4040Emulator({ loads: lowVoltageLoads(settings as Record<string, number>) });
      return { server, outputs: server.outputs, biases: [], powers: planes().map(({ geometry }) => geometry.name) };
    }
    case 'scpi-thermometer':
      return gauge(hallTemperatureDegC);
    case 'scpi-stage':
      return gauge(() => planes().map(asMounted).at(0)?.positionMm[0] ?? 0);
    case 'scpi-reading':
      return gauge(() => 0);
    default:
      throw new InputError(name, `a ${kind} has no emulator`, 'Remove the device from the simulated setup');
  }
}
