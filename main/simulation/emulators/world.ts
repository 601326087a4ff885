import { InputError } from '../../../common/text/errors.js';
import type { DeviceSetup, Setup } from '../../../common/setup/setup.js';
import type { EmulatorTruth, Fault } from '../../../common/setup/simulation.js';
import { loadDefault } from '../../runtime/load-default.js';
import { dataLinkOf, deviceKindOf } from '../../setup/setup-tables.js';
import {
  type CreateEmulator,
  type EmulatedServer,
  type SimulatedPart,
  suppliesOf,
  type World,
} from './device-emulator.js';
import { type Emulators, LOOPBACK, withPorts } from './emulators.js';
import { ActiveFaults } from './active-faults.js';

/** What stays as it was when the emulators started. */
function hardwareOf(setup: Setup): string {
  const planes = setup.planes.map(({ geometry, chip }) => [geometry.name, chip]);
  const devices = setup.devices.map((device) => {
    const link = dataLinkOf(device, setup);
    return [device.name, device.kind, link?.format, link?.sources];
  });
  return JSON.stringify([setup.pipeline.kind, planes, devices]);
}

/** The emulators of one setup's devices, each made by the module that its kind names. */
class EmulatedWorld implements World, Emulators {
  readonly ports: Record<string, number> = {};
  readonly parts: SimulatedPart[] = [];
  /** By device. */
  private readonly servers = new Map<string, EmulatedServer>();
  private faults!: ActiveFaults;

  constructor(
    public setup: Setup,
    readonly devices: readonly DeviceSetup[],
  ) {}

  async open(portOf: (device: DeviceSetup) => number): Promise<void> {
    const orderOf = ({ kind }: DeviceSetup): number => deviceKindOf(kind).order;
    for (const device of this.devices.toSorted((a, b) => orderOf(a) - orderOf(b))) await this.add(device);
    if (this.parts.every((part) => !part.truth)) {
      throw new InputError(
        this.setup.name,
        'it has no source of data',
        "Add a device that sends some, as in the pipeline's preset",
      );
    }
    this.faults = this.createActiveFaults();
    const ports = new Map(this.devices.map((device) => [device.name, portOf(device)]));
    for (const [name, server] of this.servers) this.ports[name] = await listen(name, server, ports.get(name)!);
    for (const part of this.parts) await part.start?.();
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

  inject(asked: Fault): Promise<void> {
    return this.change(() => {
      const fault = this.faults.add(asked);
      for (const part of this.parts) part.onFault?.(fault);
    });
  }

  clear(fault?: Parameters<Emulators['clear']>[0]): Promise<void> {
    return this.change(() => this.faults.remove(fault));
  }

  truth({ pixelsOf }: { pixelsOf?: string } = {}): Promise<EmulatorTruth> {
    // A throw becomes a rejection, as across the process boundary.
    return new Promise((resolve) =>
      resolve({
        ...this.parts.find((part) => part.truth !== undefined)!.truth!(pixelsOf),
        suppliesV: Object.fromEntries(suppliesOf(this).map((supply) => [supply.name, supply.voltagesV()])),
        faults: [...this.faults.active],
      }),
    );
  }

  busyThreadIds(): Promise<number[]> {
    return Promise.resolve(this.parts.flatMap(({ busyThreadIds = [] }) => busyThreadIds));
  }

  async close(): Promise<void> {
    if (this.servers.size === 0) return;
    const closing = [...this.servers.values(), ...this.parts].map(async (part) => part.close?.());
    this.servers.clear();
    await Promise.all(closing);
  }

  private async add(device: DeviceSetup): Promise<void> {
    const module = deviceKindOf(device.kind).emulator;
    if (module === undefined) {
      const remedy = 'Remove the device, or delete [simulation] from the setup';
      throw new InputError(device.name, `the kind "${device.kind}" has no emulator`, remedy);
    }
    const emulator = (await loadDefault<CreateEmulator>(module))(device, this);
    this.parts.push(emulator);
    this.servers.set(device.name, emulator.server);
  }

  private createActiveFaults(): ActiveFaults {
    const { setup, parts } = this;
    const devices = [...this.servers].flatMap(([name, server]) => (server.cutLink ? [name] : []));
    return new ActiveFaults({
      kinds: [...new Set([...parts.flatMap(({ faults = [] }) => faults), ...(devices.length > 0 ? ['cut-link'] : [])])],
      planes: setup.planes,
      sources: this.devices.flatMap((device) => dataLinkOf(device, setup)?.sources ?? []),
      devices,
      biasSupplies: suppliesOf(this).flatMap(({ name, biases = [] }) => (biases.length > 0 ? [name] : [])),
    });
  }

  private async change(action: () => void): Promise<void> {
    for (const part of this.parts) part.catchUp?.();
    action();
    const { active } = this.faults;
    for (const [name, server] of this.servers) {
      const isCut = active.some((fault) => fault.kind === 'cut-link' && fault.device === name);
      server[isCut ? 'cutLink' : 'restoreLink']?.();
    }
    await Promise.all(this.parts.map(async (part) => part.update?.(active)));
  }
}

function listen(name: string, server: EmulatedServer, port: number): Promise<number> {
  return server.listen(port).catch((error: NodeJS.ErrnoException) => {
    const problem = `${LOOPBACK}:${port} is ${error.code === 'EADDRINUSE' ? 'in use' : `not to be had (${error.code})`}`;
    throw new InputError(`${name}.port`, problem, 'Give each device a free port of its own');
  });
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
export async function openEmulators(setup: Setup, { atSetupPorts = false } = {}): Promise<Required<Emulators>> {
  const world = new EmulatedWorld(setup, setup.devices);
  await world.open(atSetupPorts ? setupPortOf : () => 0).catch(async (error: unknown) => {
    await world.close();
    throw error;
  });
  return world;
}
