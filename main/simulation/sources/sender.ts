import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import type { Setup } from '../../../common/setup/setup.js';
import { openDatagramSender } from '../../dataplane/sockets/datagram-sender.js';
import { hasNativeSockets } from '../../dataplane/sockets/native-socket.js';
import { nowMs } from '../../runtime/clock.js';
import { ownThreadIds } from '../../runtime/cores.js';
import { LOOPBACK } from '../emulators/emulators.js';
import type { Feed } from '../feed.js';
import { feedingSimulationOf } from '../pipeline-simulation.js';
import { simulationSettingsOf } from '../settings.js';
import { type Orders, type Schedule, SendingRun, type SendingState } from './sending-run.js';
import { allocateTally, type TallyMemory } from './source-tally.js';

/** Code that is compiled for one run's objects is compiled again for the next, and then holds for all. */
const WARM_UP_RUNS = 3;
const WARM_UP_MS = 80;
/** Fractions and spills, so that the compiler has seen every kind of number and frame. */
const WARM_UP_PERIOD_NS = 25_000.5;
const WARM_UP_BEAM = { spillOnS: 0.04, spillOffS: 0.015 };

export interface SenderPlan {
  setup: Setup;
  /** Of every source, also those of other senders. */
  names: string[];
  tallies: TallyMemory[];
  own: number[];
  /** What the simulation's `prepareFeeds` gave. */
  shared: unknown;
  busyWaits: boolean;
}

interface Source {
  index: number;
  name: string;
  tally: TallyMemory;
  feedFor: (run: number) => Feed;
}

/** A thread that sends some sources' datagrams, run after run. It never waits for the engine. */
export class Sender {
  private sources: Source[] = [];
  private busyWaits = false;
  private readonly orders: Orders = { states: [], stopMs: Infinity };

  /** Returns its thread's number if it will busy-wait. */
  async prepare({ setup, names, tallies, own, shared, busyWaits }: SenderPlan): Promise<number[]> {
    const { createFeed } = await feedingSimulationOf(setup);
    this.sources = own.map((index) => ({
      index,
      name: names[index],
      tally: tallies[index],
      feedFor: createFeed(setup, { index, count: names.length, name: names[index] }, shared),
    }));
    // Asking also loads the C library, which would otherwise delay the first frame.
    this.busyWaits = hasNativeSockets() && busyWaits;
    if (setup.trigger.lowLatency) await this.warmUp(setup, names.length);
    return this.busyWaits ? ownThreadIds() : [];
  }

  change(state: SendingState): void {
    this.orders.states.push(state);
  }

  stop(atMs: number): void {
    this.orders.stopMs = atMs;
  }

  /** `ports` are those of every source. */
  run(schedule: Schedule, ports: number[]): Promise<void> {
    this.orders.stopMs = Infinity;
    return this.send(this.sources, schedule, this.orders, ports);
  }

  private async send(sources: Source[], schedule: Schedule, orders: Orders, ports: number[]): Promise<void> {
    const opened = sources.map(async ({ index, name, tally, feedFor }) => {
      const port = ports[index];
      const socket = await openDatagramSender({ host: LOOPBACK, port });
      return { name, feed: feedFor(schedule.run), port, socket, tally };
    });
    await new SendingRun(schedule, orders, await Promise.all(opened), this.busyWaits).send();
  }

  /** Sends short runs to a port of its own, so that the first real frames meet compiled code. */
  private async warmUp(setup: Setup, sourceCount: number): Promise<void> {
    const sink = createSocket({ type: 'udp4', recvBufferSize: 1 }).bind(0, LOOPBACK);
    await once(sink, 'listening');
    const simulation = { ...simulationSettingsOf(setup), ...WARM_UP_BEAM };
    const sources = this.sources.map((source) => ({ ...source, tally: allocateTally() }));
    const ports = new Array<number>(sourceCount).fill(sink.address().port);
    for (let run = 0; run < WARM_UP_RUNS; run++) {
      const startMs = nowMs() + 2;
      const schedule = { run, startMs, periodNs: WARM_UP_PERIOD_NS, deadlineMs: setup.trigger.deadlineMs };
      const orders = { states: [{ simulation, faults: [], fromMs: startMs }], stopMs: startMs + WARM_UP_MS };
      await this.send(sources, schedule, orders, ports);
    }
    sink.close();
  }
}
