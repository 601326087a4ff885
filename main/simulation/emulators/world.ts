import { InputError } from '../../../common/text/errors.js';
import { eudaqDeviceOf } from '../../../common/devices/eudaq.js';
import type { DeviceSetup, Setup } from '../../../common/setup/setup.js';
import type { EmulatorTruth, Fault } from '../../../common/setup/simulation.js';
import { addressTableOf, MUPIX_READOUT_KIND } from '../../devices/mupix/settings.js';
import { SCINTILLATOR_SOURCE_NAME } from '../../formats/mupix/packet.js';
import { EudaqWorld } from '../eudaq/eudaq-world.js';
import { BoardEmulator } from '../mupix/board-emulator.js';
import { Detector } from '../mupix/detector.js';
import { SourceWorld } from '../sources/source-world.js';
import { type Emulators, LOOPBACK, withPorts } from './emulators.js';
import { FaultBook, requireKnown } from './fault-book.js';
import { biasSign, createInstrument, type Instrument } from './instruments.js';

type Listener = Pick<BoardEmulator, 'listen' | 'cutLink' | 'restoreLink' | 'close'>;

/** Turns a throw into a rejection, as across the process boundary. */
const settled = <Result>(action: () => Result): Promise<Result> => new Promise((resolve) => resolve(action()));

const planeNames = (setup: Setup): string[] => setup.planes.map(({ geometry }) => geometry.name);

/** What stays as it was when the emulators started. */
const hardwareOf = (setup: Setup): string =>
  JSON.stringify([planeNames(setup), setup.planes.map(({ chip }) => chip), setup.devices.map(({ name }) => name)]);

/** The board, the supplies and the gauges of one setup, joined by the sensors between them. */
class World implements Emulators {
  readonly ports: Record<string, number> = {};
  readonly listeners = new Map<string, Listener>();
  private readonly instruments = new Map<string, Instrument>();
  private readonly detector: Detector;
  private readonly readout: BoardEmulator;
  private readonly faults: FaultBook;

  constructor(private setup: Setup) {
    const boards = setup.devices.filter(({ kind }) => kind === MUPIX_READOUT_KIND);
    if (boards.length !== 1) {
      throw new InputError(setup.name, `it has ${boards.length} readout boards`, `Give it one ${MUPIX_READOUT_KIND}`);
    }
    for (const device of setup.devices.filter((other) => other !== boards[0])) {
      const instrument = createInstrument(device, () => this.setup);
      this.instruments.set(device.name, instrument);
      this.listeners.set(device.name, instrument.server);
    }
    const biases = setup.planes.map((_, plane) => this.biasOf(plane));
    this.detector = new Detector(setup, (plane) => biases[plane]());
    this.readout = new BoardEmulator(setup, addressTableOf(boards[0].settings, setup), this.detector);
    this.listeners.set(boards[0].name, this.readout);
    for (const { outputs, powers } of this.instruments.values()) {
      if (!powers) continue;
      for (const output of outputs) output.onSwitch = () => this.switchChips(powers);
      this.switchChips(powers);
    }
    this.faults = new FaultBook({
      planes: setup.planes,
      sources: [...planeNames(setup), SCINTILLATOR_SOURCE_NAME],
      devices: setup.devices.map(({ name }) => name),
      biasSupplies: [...this.instruments].filter(([, { biases }]) => biases.length > 0).map(([name]) => name),
    });
  }

  addressed(setup: Setup): Setup {
    return withPorts(setup, this.ports);
  }

  update(setup: Setup): Promise<void> {
    return this.change(() => {
      if (hardwareOf(setup) !== hardwareOf(this.setup)) {
        throw new InputError(setup.name, 'its planes or devices are not those being emulated', 'Start new emulators');
      }
      this.setup = setup;
    });
  }

  inject(fault: Fault): Promise<void> {
    return this.change(() => {
      if (this.faults.add(fault).kind === 'power-cycle') this.readout.powerCycle();
    });
  }

  clear(fault?: Parameters<Emulators['clear']>[0]): Promise<void> {
    return this.change(() => this.faults.remove(fault));
  }

  truth({ pixelsOf }: { pixelsOf?: string } = {}): Promise<EmulatorTruth> {
    return settled(() => {
      const { detector } = this;
      const names = planeNames(this.setup);
      if (pixelsOf !== undefined) requireKnown('truth', 'plane', pixelsOf, names);
      const { tallies, ...run } = this.readout.board.truth();
      const planes = names.map((name, plane) => ({
        name,
        ...tallies[plane],
        biasV: Math.abs(detector.biasVOf(plane)),
        ...(name === pixelsOf && { pixels: detector.pixelTruth(plane) }),
      }));
      const supplies = [...this.instruments].filter(([, { outputs }]) => outputs.length > 0);
      return {
        ...run,
        planes,
        geometry: detector.beamLine.geometry,
        suppliesV: Object.fromEntries(supplies.map(([name, { outputs }]) => [name, outputs.map((it) => it.voltageV)])),
        faults: [...this.faults.active],
      };
    });
  }

  async close(): Promise<void> {
    const listeners = [...this.listeners.values()];
    this.listeners.clear();
    await Promise.all(listeners.map((listener) => listener.close()));
  }

  /** A plane that no supply of the setup biases is taken to have its working bias from elsewhere. */
  private biasOf(index: number): () => number {
    const plane = this.setup.planes[index];
    const supply = [...this.instruments.values()].find(({ biases }) => biases.includes(plane.geometry.name));
    const [sign, { workingV }] = [biasSign(plane, this.setup), this.setup.chips[plane.chip].bias];
    return () => (supply ? sign * supply.outputs[0].voltageV : workingV);
  }

  private switchChips(planes: string[]): void {
    this.readout.board.catchUp();
    for (const name of planes)
      this.detector.chips[planeNames(this.setup).indexOf(name)].switchPower(this.isPowered(name));
  }

  /** A chip needs every channel that the setup gives a voltage. One that no supply feeds has its power from elsewhere. */
  private isPowered(plane: string): boolean {
    return this.setup.devices.every(({ name, settings }) => {
      const { outputs = [], powers = [] } = this.instruments.get(name) ?? {};
      const inUse = outputs.filter((_, index) => settings[`voltage${index + 1}V`] !== undefined);
      return !powers.includes(plane) || inUse.every((output) => output.settings.isOn);
    });
  }

  private change(action: () => void): Promise<void> {
    return settled(() => {
      this.readout.board.catchUp();
      action();
      const { active } = this.faults;
      const holds = (kind: 'cut-link' | 'hv-trip', name: string): boolean =>
        active.some((fault) => fault.kind === kind && (fault.device ?? name) === name);
      this.detector.arrange(this.setup, active);
      this.readout.setFaults(active);
      for (const [name, listener] of this.listeners) listener[holds('cut-link', name) ? 'cutLink' : 'restoreLink']();
      for (const [name, { outputs, biases }] of this.instruments) {
        if (biases.length > 0) outputs[0][holds('hv-trip', name) ? 'trip' : 'clearTrip']();
      }
    });
  }
}

function worldOf(setup: Setup): World | SourceWorld | EudaqWorld {
  const eudaq = eudaqDeviceOf(setup);
  if (eudaq) return new EudaqWorld(setup, eudaq);
  return setup.pipeline.kind === 'telescope' ? new World(setup) : new SourceWorld(setup);
}

async function listen(
  world: World | SourceWorld | EudaqWorld,
  setup: Setup,
  portOf: (device: DeviceSetup) => number,
): Promise<void> {
  const ports = new Map(setup.devices.map((device) => [device.name, portOf(device)]));
  for (const [name, listener] of world.listeners) {
    const port = ports.get(name) ?? 0;
    world.ports[name] = await listener.listen(port).catch((error: NodeJS.ErrnoException) => {
      const problem = `${LOOPBACK}:${port} is ${error.code === 'EADDRINUSE' ? 'in use' : `not to be had (${error.code})`}`;
      throw new InputError(`${name}.port`, problem, 'Give each device a free port of its own');
    });
  }
  if (world instanceof SourceWorld) await world.prepare();
}

function setupPortOf({ name, settings }: DeviceSetup): number {
  const [host, port] = [String(settings.host), Number(settings.port)];
  if (host === LOOPBACK || host === 'localhost') return port;
  throw new InputError(
    `${name}.host`,
    `emulators listen on ${LOOPBACK} only, not on ${host}`,
    `Set it to "${LOOPBACK}"`,
  );
}

/** Runs the setup's emulators in this process, on free loopback ports or on those that the setup names. */
export async function openEmulators(setup: Setup, { atSetupPorts = false } = {}): Promise<Emulators> {
  const world = worldOf(setup);
  await listen(world, setup, atSetupPorts ? setupPortOf : () => 0).catch(async (error: unknown) => {
    await world.close();
    throw error;
  });
  return world;
}
