import type { AlarmCondition } from '../../../common/devices/devices.js';
import type { EudaqEvent } from './event.js';
import { type DecodingOptions, EventDecoder } from './event-decoder.js';
import type { KeepSent } from './event-part.js';
import type { EventSource } from './event-source.js';
import type { Remark } from './remarks.js';
import { isBundle, Splitter } from './splitter.js';
import { faultsOf, type OnAssigned } from './stream.js';
import { Synchroniser } from './synchroniser.js';

/** Arrivals are remembered no finer than this share of the patience. */
const ARRIVAL_STEPS = 20;

export interface RunOptions extends Omit<DecodingOptions, 'building'> {
  /** For an export. */
  keep?: KeepSent;
}

/** A stream that is out of step, with what is wrong. */
export interface StreamFaults {
  name: string;
  needsScript: boolean;
  faults: string[];
}

/**
 * Decodes and builds events as they arrive. It waits for a trigger's other events for a limited time, judged by arrival times alone,
 * so that a replay builds what the live run did.
 */
export class RunBuilder {
  readonly decoder: EventDecoder;
  /** How many of a relay's runs have ended. */
  earlierRuns = 0;
  /** Of the latest event. */
  arrivalMs = 0;
  private readonly splitter: Splitter;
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
    { keep, ...options }: RunOptions = {},
  ) {
    const decoder = (this.decoder = new EventDecoder({ ...options, building: source.building }));
    this.splitter = new Splitter(
      decoder.keepsWhole,
      (event, part) => {
        decoder.collector.hits.count = 0;
        decoder.decode(event, part);
        if (this.synchroniser.add(part, this.arrivalMs) && !source.isRelayed) this.unheard.delete(part.source);
      },
      keep,
    );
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

  /** NaN if no time reference has told. */
  triggerTimeNs(trigger: number): number {
    return this.synchroniser.triggerTimeNs(trigger - this.firstTrigger);
  }

  add(event: EudaqEvent, source: number, arrivalMs: number): void {
    const { isRelayed } = this.source;
    if (isRelayed && event.run !== (this.run ??= event.run)) this.nextRun(event.run);
    this.passTime(arrivalMs);
    // A relay's streams are not known beforehand, unless a collector has put them together.
    if (isRelayed && event.subEvents.length > 1 && !isBundle(event)) this.unheard.delete(source);
    this.arrivalMs = arrivalMs;
    this.splitter.split(event, source);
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

  faults(nowMs: number): StreamFaults[] {
    this.passTime(nowMs);
    const stillAwaited = this.synchroniser.latest + 1 - this.overdueBefore;
    return this.synchroniser.accounts().flatMap(({ behind, ...account }) => {
      const maySkip = this.source.isSampled || account.maySkip;
      const faults = faultsOf({ ...account, maySkip, behind: behind - stillAwaited });
      return faults.length > 0 ? [{ name: account.name, needsScript: account.needsScript, faults }] : [];
    });
  }

  remarks(planes: readonly { name: string }[]): Remark[] {
    return [...this.decoder.collector.remarks.all, ...this.synchroniser.streams.sharedPlanes(planes)];
  }

  /** Names that have an offset, but that no stream has had although events have come for as long as they are waited for. */
  unknownNames(): string[] {
    return this.overdueBefore > 0 ? this.synchroniser.streams.unusedOffsets() : [];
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
    this.decoder.startRun();
    this.earlierRuns++;
    this.firstTrigger = this.endTrigger;
    this.earlierTriggerCount = this.triggerCount;
    this.unheard.add(0);
    [this.run, this.overdueBefore, this.arrivals.length] = [run, 0, 0];
    this.synchroniser = this.newSynchroniser();
  }

  private newSynchroniser(): Synchroniser {
    const { firstTrigger, onAssigned } = this;
    const shifted: OnAssigned = (part, triggers, stream, ranges) =>
      onAssigned(
        part,
        triggers.map((trigger) => firstTrigger + trigger),
        stream,
        ranges,
      );
    const { building, sources, isRelayed } = this.source;
    return new Synchroniser(building, firstTrigger === 0 ? onAssigned : shifted, { senders: isRelayed ? [] : sources });
  }
}

export function outOfStepAlarm({ name, faults }: StreamFaults): AlarmCondition {
  return {
    code: 'out-of-step',
    subject: name,
    severity: 'error',
    what: `${name} is out of step: it ${faults.join(', and ')}.`,
    remedy: 'Its planes lack hits in those events. Check its trigger and busy cables, then start a new run.',
  };
}
