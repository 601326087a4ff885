import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ActiveFault, SimulationSetup } from '../../../common/setup/simulation.js';
import type { DatagramSender } from '../../dataplane/sockets/datagram-sender.js';
import type { SendDatagram } from '../../formats/link-format.js';
import { sleepMs } from '../../runtime/clock.js';
import { QuietClock } from '../../runtime/quiet-clock.js';
import { LOOPBACK } from '../emulators/emulators.js';
import { FaultyLink } from '../emulators/faulty-link.js';
import type { Feed, Frame } from '../feed.js';
import { Random } from '../random.js';
import { beamTimeNs } from '../spills.js';
import { DelayHistogram, MAX_DELAY_US } from '../../runtime/delay-histogram.js';
import { COUNTER, type TallyMemory } from './source-tally.js';

/** So often the thread takes its messages. */
const TURN_MS = 5;
/** A turn of the event loop leaves a kilobyte of garbage, and collecting that makes frames late. */
const BUSY_TURN_MS = 20;
const PAUSE_STEP_MS = 1;
/** A sleeping thread may wake this much too late. */
const BUSY_WAIT_MS = 2;
/** A sender that falls further behind leaves frames out, as a computer that is too slow would never catch up. */
const MAX_LAG_MS = 500;

export interface SendingState {
  simulation: SimulationSetup;
  faults: readonly ActiveFault[];
  /** They hold from then on, so that senders on different threads agree on every frame. */
  fromMs: number;
}

export interface Schedule {
  run: number;
  startMs: number;
  periodNs: number;
  deadlineMs: number;
}

/** What may change while a run is sent. */
export interface Orders {
  /** Oldest first. The run removes those that no longer hold. */
  states: SendingState[];
  /** The last frame sent is the last that is due by then. */
  stopMs: number;
}

export interface RunSource {
  name: string;
  feed: Feed;
  port: number;
  socket: DatagramSender;
  tally: TallyMemory;
}

interface Output extends RunSource {
  send: SendDatagram;
  lags: DelayHistogram;
}

const isBeamLoss = ({ kind }: ActiveFault): boolean => kind === 'beam-loss';

/** Sends one run's frames on schedule, open loop. While it busy-waits, a frame makes no garbage but its feed's. */
export class SendingRun {
  private readonly clock = new QuietClock();
  private readonly link: FaultyLink;
  private readonly outputs: Output[];
  private readonly frame: Frame;

  constructor(
    private readonly schedule: Schedule,
    private readonly orders: Orders,
    sources: RunSource[],
    private readonly busyWaits: boolean,
  ) {
    this.frame = { index: 0, firstEvent: 0, events: 0, startNs: 0, durationNs: schedule.periodNs };
    this.link = new FaultyLink(({ source, bytes }) => {
      const { socket } = sources.find(({ name }) => name === source)!;
      socket.send(bytes, bytes.length);
      socket.flush();
    }, new Random(schedule.run));
    this.outputs = sources.map((source) => ({
      ...source,
      lags: new DelayHistogram(source.tally.lags),
      send: (bytes, length) => this.sendDatagram(source, bytes, length),
    }));
  }

  /** Resolves after the last frame. */
  async send(): Promise<void> {
    while (this.sendForOneTurn()) await nextTurn();
    // Delayed packets are still on their way.
    const longestS = Math.max(0, ...this.orders.states[0].faults.map((it) => ('delayS' in it ? it.delayS : 0)));
    setTimeout(() => this.close(), 1000 * longestS + 100);
  }

  private close(): void {
    this.link.close();
    for (const { socket } of this.outputs) void socket.close();
  }

  /** False once the run has ended. */
  private sendForOneTurn(): boolean {
    const { clock, frame, orders } = this;
    const { startMs, periodNs } = this.schedule;
    clock.read();
    for (const turnMs = clock.nowMs + (this.busyWaits ? BUSY_TURN_MS : TURN_MS); ; frame.index++) {
      frame.startNs = frame.index * periodNs;
      const dueMs = startMs + (frame.startNs + periodNs) / 1e6;
      if (dueMs > orders.stopMs) return false;
      while (orders.states.length > 1 && orders.states[1].fromMs <= dueMs) orders.states.shift();
      this.countEvents();
      // Empty frames pass without a wait, up to a turn ahead.
      const waitUntilMs = frame.events > 0 ? dueMs : dueMs - TURN_MS;
      for (; clock.nowMs < waitUntilMs && clock.nowMs < turnMs; clock.read()) {
        const leftMs = waitUntilMs - clock.nowMs;
        if (frame.events === 0) sleepMs(Math.max(PAUSE_STEP_MS, Math.min(leftMs, TURN_MS)));
        else if (!this.busyWaits) sleepMs(Math.min(leftMs, TURN_MS));
        else if (leftMs > BUSY_WAIT_MS + PAUSE_STEP_MS) sleepMs(PAUSE_STEP_MS);
      }
      if (clock.nowMs >= turnMs) return true;
      if (frame.events > 0) this.sendFrame();
    }
  }

  /** Evenly spaced, and a function of the time alone. */
  private countEvents(): void {
    const { frame } = this;
    const { simulation, faults } = this.orders.states[0];
    const { beamRateHz } = simulation;
    frame.firstEvent = Math.floor((beamRateHz * beamTimeNs(frame.startNs, simulation)) / 1e9);
    const endEvent = Math.floor((beamRateHz * beamTimeNs(frame.startNs + frame.durationNs, simulation)) / 1e9);
    frame.events = faults.some(isBeamLoss) ? 0 : endEvent - frame.firstEvent;
  }

  private sendFrame(): void {
    const { clock, frame, outputs } = this;
    const { startMs, deadlineMs } = this.schedule;
    const dueMs = startMs + (frame.startNs + frame.durationNs) / 1e6;
    const isSkipped = clock.nowMs - dueMs > MAX_LAG_MS;
    this.link.setFaults(this.orders.states[0].faults);
    for (let index = 0; index < outputs.length; index++) {
      const { feed, send, socket, tally, lags } = outputs[index];
      if (isSkipped) tally.counters[COUNTER.skippedNs] += frame.durationNs;
      else {
        feed(frame, send);
        socket.flush();
        tally.counters[COUNTER.events] += frame.events;
      }
      clock.read();
      const lagMs = clock.nowMs - dueMs;
      lags.add(Math.min(MAX_DELAY_US, Math.round(1000 * lagMs)) | 0, frame.events);
      tally.counters[COUNTER.lateEvents] += lagMs > deadlineMs ? frame.events : 0;
    }
  }

  private sendDatagram({ name, port, socket, tally }: RunSource, bytes: Uint8Array, length: number): void {
    tally.counters[COUNTER.packets]++;
    if (this.orders.states[0].faults.length === 0) socket.send(bytes, length);
    else if (!this.link.send({ source: name, bytes: bytes.subarray(0, length), host: LOOPBACK, port }, false)) {
      tally.counters[COUNTER.lostPackets]++;
    }
  }
}
