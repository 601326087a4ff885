import { availableParallelism } from 'node:os';
import type { Setup } from '../../../common/setup/setup.js';
import type { ActiveFault } from '../../../common/setup/simulation.js';
import { startThread } from '../../runtime/steady-thread.js';
import type { Thread } from '../../runtime/thread.js';
import { nowMs } from '../../runtime/clock.js';
import { feedingSimulationOf } from '../pipeline-simulation.js';
import { simulationSettingsOf } from '../settings.js';
import type { MeterRun } from './decision-meter.js';
import type { Sender } from './sender.js';
import { allocateTally, clearTally, COUNTER, lagReport, type TallyMemory } from './source-tally.js';

/** Time for every thread to hear of a start, a stop or a change before it is due. */
const NOTICE_MS = 50;
const CORES_PER_SENDER = 4;
/** With fewer, senders that busy-wait would take cores from the engine's threads that do. */
const CORES_TO_BUSY_WAIT = 12;
const RATE_SPAN_MS = 300;

/** A setup's emulated sources. They share one beam and one clock, and start when the last has been told to. */
export class SourceBank {
  run = 0;
  isRunning = false;
  busyThreadIds: number[] = [];
  onStart: ((run: MeterRun) => void) | undefined;
  private readonly tallies: TallyMemory[];
  private readonly senders: Thread<Sender>[];
  private ports: (number | undefined)[];
  private preparedKey: string | undefined;
  private span = { startMs: 0, stopMs: 0 };
  private rate = { atMs: 0, events: 0, hertz: 0 };

  constructor(
    private setup: Setup,
    readonly names: string[],
  ) {
    this.tallies = names.map(allocateTally);
    this.ports = names.map(() => undefined);
    const threads = Math.min(names.length, Math.ceil(availableParallelism() / CORES_PER_SENDER));
    this.senders = Array.from({ length: threads }, () =>
      startThread('main/simulation/sources/sender.worker.js', setup.trigger.lowLatency),
    );
  }

  get elapsedS(): number {
    return Math.max(0, Math.min(nowMs(), this.span.stopMs) - this.span.startMs) / 1000;
  }

  /** Events per second, over the last moments. */
  get rateHz(): number {
    const [last, atMs, events] = [this.rate, nowMs(), this.count(0, 'events')];
    if (atMs - last.atMs >= RATE_SPAN_MS) {
      this.rate = { atMs, events, hertz: (1000 * Math.max(0, events - last.events)) / (atMs - last.atMs) };
    }
    return this.rate.hertz;
  }

  prepare(): Promise<void> {
    return this.change(this.setup, []);
  }

  async change(setup: Setup, faults: readonly ActiveFault[]): Promise<void> {
    this.setup = setup;
    if (!this.isRunning) await this.prepareFeeds();
    const simulation = simulationSettingsOf(setup);
    const state = { simulation, faults, fromMs: nowMs() + (this.isRunning ? NOTICE_MS : 0) };
    await Promise.all(this.senders.map((sender) => sender.call('change', state)));
  }

  count(source: number, counter: Exclude<keyof typeof COUNTER, 'size'>): number {
    return this.tallies[source].counters[COUNTER[counter]];
  }

  lag(source: number): (number | null)[] {
    return lagReport(this.tallies[source]);
  }

  start(source: number, run: number, port: number): void {
    this.ports[source] = port;
    if (this.isRunning || !this.ports.every((given) => given !== undefined)) return;
    const { packetPeriodUs } = simulationSettingsOf(this.setup);
    const { deadlineMs } = this.setup.trigger;
    const schedule = { run, startMs: nowMs() + NOTICE_MS, periodNs: 1000 * packetPeriodUs, deadlineMs };
    const ports = this.ports;
    this.ports = this.names.map(() => undefined);
    this.tallies.forEach(clearTally);
    [this.run, this.isRunning, this.span] = [run, true, { startMs: schedule.startMs, stopMs: Infinity }];
    this.onStart?.(schedule);
    void Promise.allSettled(this.senders.map((sender) => sender.call('run', schedule, ports))).then(
      () => (this.isRunning = false),
    );
  }

  stop(): void {
    this.ports = this.names.map(() => undefined);
    this.span.stopMs = Math.min(this.span.stopMs, nowMs() + NOTICE_MS);
    for (const sender of this.senders) sender.call('stop', this.span.stopMs).catch(() => undefined);
  }

  async close(): Promise<void> {
    await Promise.all(this.senders.map((sender) => sender.terminate()));
  }

  /** Unless they are as the setup wants them. */
  private async prepareFeeds(): Promise<void> {
    const { setup, names, senders, tallies } = this;
    const { prepareFeeds, feedSettings } = await feedingSimulationOf(setup);
    const key = JSON.stringify([setup.trigger.lowLatency, feedSettings?.(setup)]);
    if (key === this.preparedKey) return;
    const busyWaits = setup.trigger.lowLatency && availableParallelism() >= CORES_TO_BUSY_WAIT;
    const plan = { setup, names, tallies, busyWaits, shared: await prepareFeeds?.(setup) };
    const own = (thread: number): number[] => [...names.keys()].filter((index) => index % senders.length === thread);
    const prepared = senders.map((sender, thread) => sender.call('prepare', { ...plan, own: own(thread) }));
    this.busyThreadIds = (await Promise.all(prepared)).flat();
    this.preparedKey = key;
  }
}
