import { type EudaqEvent, FLAG } from './event.js';
import type { EventSource } from './event-source.js';
import { faultsOf } from './stream.js';
import { type OnAssigned, Synchroniser } from './synchroniser.js';

/** Arrivals are remembered no finer than this share of the patience. */
const ARRIVAL_STEPS = 20;

/**
 * Builds events as they arrive. It waits for a trigger's other events for a limited time, judged by arrival times alone,
 * so that a replay builds what the live run did.
 */
export class RunBuilder {
  private synchroniser: Synchroniser;
  private readonly patienceMs: number;
  /** A relay may pass on one EUDAQ run after another, each counting from 0. */
  private run: number | undefined;
  private firstTrigger = 0;
  private earlierTriggerCount = 0;
  private readonly unheard: Set<number>;
  private readonly arrivals: { atMs: number; latest: number }[] = [];
  /** Triggers before this one are no longer waited for. */
  private overdueBefore = 0;

  constructor(
    private readonly source: EventSource,
    private readonly onAssigned: OnAssigned,
  ) {
    this.patienceMs = 1000 * source.building.patienceS;
    this.unheard = new Set(source.sources.keys());
    this.synchroniser = this.newSynchroniser();
  }

  /** No event will be assigned to a trigger before this one, unless it is late. */
  get completeBefore(): number {
    const complete = this.unheard.size > 0 ? 0 : this.synchroniser.completeBefore;
    return this.firstTrigger + Math.max(complete, this.overdueBefore);
  }

  /** The number after the highest trigger so far. */
  get endTrigger(): number {
    return this.firstTrigger + this.synchroniser.latest + 1;
  }

  get triggerCount(): number {
    return this.earlierTriggerCount + this.synchroniser.triggerCount;
  }

  add(event: EudaqEvent, source: number, arrivalMs: number): void {
    const { isRelayed, sources } = this.source;
    if (isRelayed && event.run !== (this.run ??= event.run)) this.nextRun(event.run);
    this.passTime(arrivalMs);
    // A relay's streams are not known beforehand, unless a collector has put them together.
    const isHeard = isRelayed ? event.subEvents.length > 1 : event.has(FLAG.trigger | FLAG.time | FLAG.container);
    if (isHeard) this.unheard.delete(source);
    this.synchroniser.add(event, isRelayed ? '' : sources[source], arrivalMs);
    const { latest } = this.synchroniser;
    const last = this.arrivals.at(-1);
    if (last && arrivalMs < last.atMs) last.latest = latest;
    else if (latest >= 0) this.arrivals.push({ atMs: arrivalMs + this.patienceMs / ARRIVAL_STEPS, latest });
  }

  /** Assigns the events that wait for the time reference. */
  flush(): void {
    this.synchroniser.release(Infinity);
  }

  finish(): void {
    this.synchroniser.finish();
  }

  /** The streams that are out of step at `nowMs`, each with what is wrong. */
  faults(nowMs: number): { name: string; faults: string[] }[] {
    this.passTime(nowMs);
    const { building, isSampled } = this.source;
    const stillAwaited = this.synchroniser.latest + 1 - this.overdueBefore;
    return this.synchroniser.accounts().flatMap(({ behind, ...account }) => {
      const maySkip = isSampled || building.maySkipTriggers.includes(account.name);
      const faults = faultsOf({ ...account, behind: behind - stillAwaited }, maySkip);
      return faults.length > 0 ? [{ name: account.name, faults }] : [];
    });
  }

  private passTime(nowMs: number): void {
    const { arrivals, patienceMs } = this;
    // First, since such an event arrives after its triggers.
    this.synchroniser.release(nowMs - patienceMs / 2);
    while (arrivals.length > 0 && arrivals[0].atMs <= nowMs - patienceMs) {
      this.overdueBefore = arrivals.shift()!.latest + 1;
      this.unheard.clear();
    }
  }

  private nextRun(run: number): void {
    this.finish();
    this.firstTrigger = this.endTrigger;
    this.earlierTriggerCount = this.triggerCount;
    this.unheard.add(0);
    [this.run, this.overdueBefore, this.arrivals.length] = [run, 0, 0];
    this.synchroniser = this.newSynchroniser();
  }

  private newSynchroniser(): Synchroniser {
    const { firstTrigger, onAssigned } = this;
    const shifted: OnAssigned = (event, triggers, stream) =>
      onAssigned(
        event,
        triggers.map((trigger) => firstTrigger + trigger),
        stream,
      );
    return new Synchroniser(this.source.building, firstTrigger === 0 ? onAssigned : shifted);
  }
}
