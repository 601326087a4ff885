import { createSocket, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { InputError } from '../../../common/text/errors.js';
import type { Setup } from '../../../common/setup/setup.js';
import type { ActiveFault, SimulationSetup } from '../../../common/setup/simulation.js';
import { nowMs, sleepMs } from '../../runtime/clock.js';
import { collectAllGarbage, DatagramGarbage } from '../../runtime/garbage.js';
import { record } from '../../dataplane/layout.js';
import { LOOPBACK } from '../emulators/emulators.js';
import { FaultyLink } from '../emulators/faulty-link.js';
import { beamTimeNs } from '../spills.js';
import { simulationOf } from '../pipeline-simulation.js';
import { Random } from '../random.js';
import type { Feed } from '../feed.js';

const TURN_MS = 5;
/** A sender that falls further behind leaves frames out, as a computer that is too slow would never catch up. */
const MAX_LAG_MS = 500;

const WARM_UP_FRAMES = 2000;

/** A source's counters, as float64 in shared memory. */
export const COUNTER = record('packets', 'lostPackets', 'events', 'skippedNs');

export interface SendingState {
  simulation: SimulationSetup;
  faults: readonly ActiveFault[];
  /** They hold from then on, so that senders on different threads agree on every frame. */
  fromMs: number;
}

export interface SenderRun {
  run: number;
  startMs: number;
  periodNs: number;
  /** Of every source, also those of other senders. */
  ports: number[];
}

interface Source {
  index: number;
  name: string;
  counters: Float64Array;
  feedFor: (run: number) => Feed;
}

/** Sends some sources' datagrams on schedule, open loop: it never waits for the engine. */
export class Sender {
  private sources: Source[] = [];
  private states: SendingState[] = [];
  private stopMs = Infinity;
  private garbage: DatagramGarbage | undefined;

  /** `counters` has a `COUNTER` for each of `names`. */
  async prepare(setup: Setup, names: string[], own: number[], counters: Float64Array): Promise<void> {
    const { kind } = setup.pipeline;
    const { createFeed } = await simulationOf(kind);
    if (!createFeed) {
      throw new InputError(
        setup.name,
        `the pipeline "${kind}" has no simulated data`,
        'Delete [simulation] from the setup',
      );
    }
    this.sources = own.map((index) => ({
      index,
      name: names[index],
      counters: counters.subarray(COUNTER.size * index, COUNTER.size * (index + 1)),
      feedFor: createFeed(setup, { index, count: names.length, name: names[index] }),
    }));
    if (!setup.trigger.lowLatency) return;
    this.garbage = new DatagramGarbage();
    const feed = this.sources[0].feedFor(0);
    for (let index = 0; index < WARM_UP_FRAMES; index++) {
      feed({ index, events: 100, startNs: 1e8 * index, durationNs: 1e5 }, () => undefined);
    }
    collectAllGarbage();
  }

  change(state: SendingState): void {
    this.states.push(state);
  }

  /** The last frame sent is the last that is due by then. */
  stop(atMs: number): void {
    this.stopMs = atMs;
  }

  async run({ run, startMs, periodNs, ports }: SenderRun): Promise<void> {
    this.stopMs = Infinity;
    const sockets = new Map<number, Socket>();
    for (const { index } of this.sources) sockets.set(ports[index], await connectedSocket(ports[index]));
    const link = new FaultyLink(({ bytes, port }) => sockets.get(port)?.send(bytes), new Random(run));
    const outputs = this.sources.map(({ index, name, counters, feedFor }) => {
      const [port, socket] = [ports[index], sockets.get(ports[index]) as Socket];
      const send = (bytes: Uint8Array): void => {
        counters[COUNTER.packets]++;
        this.garbage?.add(0);
        if (this.states[0].faults.length === 0) socket.send(bytes);
        else if (!link.send({ source: name, bytes: bytes.slice(), host: LOOPBACK, port }, false)) {
          counters[COUNTER.lostPackets]++;
        }
      };
      return { feed: feedFor(run), send, counters };
    });

    let turnMs = nowMs();
    const frame = { index: 0, events: 0, startNs: 0, durationNs: periodNs };
    for (; ; frame.index++) {
      frame.startNs = frame.index * periodNs;
      const dueMs = startMs + (frame.startNs + periodNs) / 1e6;
      const { faults } = this.stateAt(dueMs);
      link.setFaults(faults);
      frame.events = eventsIn(frame.startNs, periodNs, this.states[0]);
      // Empty frames pass without a wait, up to a turn ahead.
      const waitUntilMs = frame.events > 0 ? dueMs : dueMs - TURN_MS;
      for (let atMs = nowMs(); atMs < waitUntilMs || atMs >= turnMs; atMs = nowMs()) {
        if (dueMs > this.stopMs) break;
        if (atMs >= turnMs) turnMs = await nextTurn().then(() => nowMs() + TURN_MS);
        else sleepMs(Math.min(waitUntilMs, turnMs) - atMs);
      }
      if (dueMs > this.stopMs) break;
      if (frame.events === 0) continue;
      const isSkipped = nowMs() - dueMs > MAX_LAG_MS;
      for (const { feed, send, counters } of outputs) {
        if (isSkipped) counters[COUNTER.skippedNs] += periodNs;
        else {
          feed(frame, send);
          counters[COUNTER.events] += frame.events;
        }
      }
    }
    // Delayed packets are still on their way.
    const longestS = Math.max(0, ...this.states[0].faults.map((fault) => ('delayS' in fault ? fault.delayS : 0)));
    setTimeout(
      () => {
        link.close();
        for (const socket of sockets.values()) socket.close();
      },
      1000 * longestS + 100,
    );
  }

  private stateAt(atMs: number): SendingState {
    while (this.states.length > 1 && this.states[1].fromMs <= atMs) this.states.shift();
    return this.states[0];
  }
}

/** Evenly spaced, and a function of the time alone. */
function eventsIn(startNs: number, periodNs: number, { simulation, faults }: SendingState): number {
  if (faults.some(({ kind }) => kind === 'beam-loss')) return 0;
  const eventsBy = (timeNs: number): number =>
    Math.floor((simulation.beamRateHz * beamTimeNs(timeNs, simulation)) / 1e9);
  return eventsBy(startNs + periodNs) - eventsBy(startNs);
}

/** Connected, a socket sends before `send` returns. */
async function connectedSocket(port: number): Promise<Socket> {
  const socket = createSocket('udp4').on('error', () => undefined);
  socket.connect(port, LOOPBACK);
  await once(socket, 'connect');
  socket.setSendBufferSize(2 ** 20);
  return socket;
}
