import type { DeviceSetup } from '../../../common/setup/setup.js';
import type { ActiveFault, FaultKind } from '../../../common/setup/simulation.js';
import { listen } from '../../protocols/eudaq/connection.js';
import { requiredComponents } from '../../formats/eudaq/event-source.js';
import type { CreateEmulator, DataTruth, DeviceEmulator, EmulatedServer, World } from '../emulators/device-emulator.js';
import { LOOPBACK } from '../emulators/emulators.js';
import { nextArrivalNs } from '../spills.js';
import { simulationSettingsOf } from '../settings.js';
import { Random } from '../random.js';
import { type EventMaker, eventMakers, isTriggerUnit } from './stand-in-events.js';
import { misread, StandInProducer } from './stand-in-producer.js';
import { TriggeredBeam } from './triggered-beam.js';

const TICK_MS = 10;
/** Further particles find the telescope busy. */
const MAX_TRIGGERS_PER_TICK = 200;

/** Stand-ins for a setup's EUDAQ2 producers, in a beam. */
class ProducersEmulator implements DeviceEmulator {
  readonly faults: FaultKind[] = ['silent-plane', 'lost-packets', 'stuck-sequence-bit', 'beam-loss', 'knocked-plane'];
  readonly server: EmulatedServer = { listen: (port) => this.dial(port), close: () => this.hangUp() };
  private readonly names: string[];
  private readonly makers: EventMaker[];
  private readonly random: Random;
  private producers: StandInProducer[] = [];
  private activeFaults: readonly ActiveFault[] = [];
  private beam: TriggeredBeam;
  private timer: NodeJS.Timeout | undefined;
  private run = { startMs: 0, elapsedNs: 0, triggers: 0, lost: [] as number[] };
  /** How many fragments each fault has dropped. */
  private readonly dropped = new WeakMap<ActiveFault, number>();

  constructor(
    device: DeviceSetup,
    private readonly world: World,
  ) {
    const { setup } = world;
    this.names = requiredComponents(device, setup).producers;
    this.random = new Random(simulationSettingsOf(setup).seed);
    this.beam = new TriggeredBeam(setup, [], this.random);
    this.makers = eventMakers(this.names, this.beam.geometry, this.random);
  }

  update(faults: readonly ActiveFault[]): void {
    this.activeFaults = faults;
    this.beam = new TriggeredBeam(this.world.setup, faults, this.random);
  }

  truth(): DataTruth {
    const { producers, run } = this;
    return {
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
    };
  }

  /** A trigger unit does not wait for the others, so a wrong order of starting loses triggers. */
  private get isTriggering(): boolean {
    const units = this.producers.filter(({ name }) => isTriggerUnit(name));
    return (units.length > 0 ? units : this.producers).every(({ isRunning }) => isRunning);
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
        const faults = this.activeFaults.filter(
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
}

const createProducers: CreateEmulator = (device, world) => new ProducersEmulator(device, world);

export default createProducers;
