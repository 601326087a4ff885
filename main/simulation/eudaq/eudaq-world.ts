import { InputError } from '../../../common/text/errors.js';
import { EUDAQ_KINDS } from '../../../common/devices/eudaq.js';
import type { DeviceSetup, Setup } from '../../../common/setup/setup.js';
import type { ActiveFault, EmulatorTruth, Fault, FaultKind } from '../../../common/setup/simulation.js';
import { listen } from '../../protocols/eudaq/connection.js';
import { requiredComponents } from '../../formats/eudaq/event-source.js';
import { type Emulators, LOOPBACK, withPorts } from '../emulators/emulators.js';
import { FaultBook, requireKnown } from '../emulators/fault-book.js';
import { createInstrument } from '../emulators/instruments.js';
import { nextArrivalNs } from '../mupix/spills.js';
import { simulationOf } from '../mupix/true-geometry.js';
import { Random } from '../random.js';
import { type EventMaker, eventMakers, isTriggerUnit } from './stand-in-events.js';
import { misread, StandInProducer } from './stand-in-producer.js';
import { TriggeredBeam } from './triggered-beam.js';

const FAULT_KINDS: FaultKind[] = ['silent-plane', 'lost-packets', 'stuck-sequence-bit', 'beam-loss', 'knocked-plane'];
const TICK_MS = 10;
/** Further particles find the telescope busy. */
const MAX_TRIGGERS_PER_TICK = 200;

interface Listener {
  listen(port: number): Promise<number>;
  close(): Promise<void>;
}

/** Stand-ins for a setup's EUDAQ2 producers, in a beam; and the emulators of its other devices. */
export class EudaqWorld implements Emulators {
  readonly ports: Record<string, number> = {};
  readonly listeners = new Map<string, Listener>();
  private readonly names: string[];
  private readonly makers: EventMaker[];
  private readonly faults: FaultBook;
  private readonly random: Random;
  private producers: StandInProducer[] = [];
  private beam: TriggeredBeam;
  private timer: NodeJS.Timeout | undefined;
  private run = { startMs: 0, elapsedNs: 0, triggers: 0, lost: [] as number[] };
  /** How many fragments each fault has dropped. */
  private readonly dropped = new WeakMap<ActiveFault, number>();

  constructor(
    private setup: Setup,
    private readonly device: DeviceSetup,
  ) {
    if (device.kind !== EUDAQ_KINDS.runControl) {
      throw new InputError(device.name, `a ${device.kind} has no emulator`, 'Delete [simulation] from the setup');
    }
    this.names = requiredComponents(device, setup).producers;
    this.random = new Random(simulationOf(setup).seed);
    this.beam = new TriggeredBeam(setup, [], this.random);
    this.makers = eventMakers(this.names, this.beam.geometry, this.random);
    this.faults = new FaultBook({ planes: setup.planes, sources: this.names, devices: [], biasSupplies: [] });
    for (const other of setup.devices) {
      const own = { listen: (port: number) => this.dial(port), close: () => this.hangUp() };
      this.listeners.set(other.name, other === device ? own : createInstrument(other, () => this.setup).server);
    }
  }

  addressed(setup: Setup): Setup {
    return withPorts(setup, this.ports);
  }

  update(setup: Setup): Promise<void> {
    return this.change(() => {
      if (this.hardwareOf(setup) !== this.hardwareOf(this.setup)) {
        throw new InputError(setup.name, 'its planes or producers are not those being emulated', 'Start new emulators');
      }
      this.setup = setup;
    });
  }

  inject(fault: Fault): Promise<void> {
    return this.change(() => {
      requireKnown(this.setup.name, 'fault of these emulators named', fault.kind, FAULT_KINDS);
      this.faults.add(fault);
    });
  }

  clear(fault?: Parameters<Emulators['clear']>[0]): Promise<void> {
    return this.change(() => this.faults.remove(fault));
  }

  truth(): Promise<EmulatorTruth> {
    const { producers, run } = this;
    return Promise.resolve({
      run: producers[0]?.run ?? 0,
      isRunning: this.isTriggering,
      elapsedS: run.elapsedNs / 1e9,
      particles: run.triggers,
      skippedS: 0,
      sources: producers.map(({ name, sentEvents }, index) => ({
        name,
        packets: sentEvents,
        hits: null,
        lostPackets: run.lost[index] ?? 0,
      })),
      planes: [],
      geometry: this.beam.geometry,
      suppliesV: {},
      faults: [...this.faults.active],
    });
  }

  async close(): Promise<void> {
    const listeners = [...this.listeners.values()];
    this.listeners.clear();
    await Promise.all(listeners.map((listener) => listener.close()));
  }

  /** A trigger unit does not wait for the others, so a wrong order of starting loses triggers. */
  private get isTriggering(): boolean {
    const units = this.producers.filter(({ name }) => isTriggerUnit(name));
    return (units.length > 0 ? units : this.producers).every(({ isRunning }) => isRunning);
  }

  private hardwareOf(setup: Setup): string {
    const device = setup.devices.find(({ name, kind }) => name === this.device.name && kind === this.device.kind);
    const planes = setup.planes.map(({ geometry, chip }) => [geometry.name, chip]);
    return JSON.stringify([planes, setup.devices.map(({ name }) => name), device && requiredComponents(device, setup)]);
  }

  /** Here it is the engine that listens, so for port 0 a free one is found and left to it. */
  private async dial(givenPort: number): Promise<number> {
    const probe = givenPort === 0 ? await listen('CMD', LOOPBACK, 0, () => 'Not yet') : undefined;
    await probe?.close();
    const port = probe?.port ?? givenPort;
    this.producers = this.names.map((name) => new StandInProducer(name, { host: LOOPBACK, port }));
    for (const producer of this.producers) {
      producer.onStart = () => {
        if (!this.isTriggering) this.run = { startMs: performance.now(), elapsedNs: 0, triggers: 0, lost: [] };
      };
    }
    this.timer = setInterval(() => this.tick(), TICK_MS);
    return port;
  }

  private hangUp(): Promise<void> {
    clearInterval(this.timer);
    for (const producer of this.producers) producer.close();
    return Promise.resolve();
  }

  private tick(): void {
    if (!this.isTriggering) return;
    const { run, beam, random } = this;
    const nowNs = 1e6 * (performance.now() - run.startMs);
    let timeNs = run.elapsedNs;
    run.elapsedNs = nowNs;
    if (this.producers.some(({ isBusy }) => isBusy)) return;
    for (let count = 0; count < MAX_TRIGGERS_PER_TICK; count++) {
      timeNs = nextArrivalNs(timeNs, beam.simulation, random);
      if (timeNs >= nowNs) return;
      const [number, hits] = [run.triggers++, beam.shoot()];
      this.producers.forEach((producer, index) => {
        const faults = this.faults.active.filter(
          (fault) => ('source' in fault ? (fault.source ?? producer.name) : producer.name) === producer.name,
        );
        if (faults.some((fault) => this.drops(fault))) run.lost[index] = (run.lost[index] ?? 0) + 1;
        else producer.send(this.makers[index]({ number: misread(number, faults), timeNs, hits }, producer.settings));
      });
    }
  }

  /** A producer that misses a trigger does not know it, so the event is not counted as sent. */
  private drops(fault: ActiveFault): boolean {
    if (fault.kind !== 'lost-packets') return false;
    if (fault.packets === undefined) return this.random.uniform() < fault.share;
    const dropped = this.dropped.get(fault) ?? 0;
    this.dropped.set(fault, dropped + 1);
    return dropped < fault.packets;
  }

  private change(action: () => void): Promise<void> {
    return new Promise((resolve) => {
      action();
      this.beam = new TriggeredBeam(this.setup, this.faults.active, this.random);
      resolve();
    });
  }
}
