import type { EventPart } from './event-part.js';
import { MEMORY, slotOf, TriggerCounter } from './trigger-counter.js';

/** How well one stream kept step with the others, in one run. */
export interface StreamAccount {
  name: string;
  /** It misses triggers by design. */
  maySkip: boolean;
  /** Its events cannot be built without the user's script. */
  needsScript: boolean;
  events: number;
  /** Triggers that it skipped. */
  missing: number;
  /** How many triggers its last one is short of the last of all. */
  behind: number;
  /** Events that are not built, since their number was used before, or is far from their neighbours'. */
  repeated: number;
  stray: number;
  /** Events that are not built, since they have neither a trigger number nor a time that can be used. */
  unnumbered: number;
  /** Triggers whose time since the last differs from the reference's. */
  mistimed: number;
  /** Its latest events, if so many in a row meet no trigger that its clock cannot be the reference's. */
  adrift: number;
}

/** Two crystals agree better than this. */
const CLOCK_DRIFT = 1e-3;
/** Frames between triggers and noise meet none, and a small sensor misses most particles: it takes many of both. */
const ADRIFT = { events: 100, triggers: 1000 };

/**
 * Takes every event once, with the triggers that it belongs to: none, and no stream, if it cannot be built. Each trigger
 * takes all its hits, unless `ranges` has the first and the end of each one's. Nothing is valid after the call.
 */
export type OnAssigned = (part: EventPart, triggers: readonly number[], stream?: Stream, ranges?: number[]) => void;

/** What the user has said of a stream. */
export interface StreamSettings {
  name: string;
  maySkip: boolean;
  mayBeReference: boolean;
  triggerOffset: number;
  timeOffsetNs: number;
}

/** An event that is built by time. Its times count from the synchroniser's origin; `shiftNs` takes its hits' there. */
export interface WaitingEvent {
  part: EventPart;
  beginNs: number;
  endNs: number;
  shiftNs: number;
  arrivalMs: number;
}

/** The events of one kind from one sender. */
export class Stream {
  readonly name: string;
  readonly counter: TriggerCounter;
  readonly counts = { events: 0, repeated: 0, stray: 0, unnumbered: 0, unreferenced: 0, mistimed: 0 };
  /** A bit for each plane on which it has had hits. */
  hitPlanes = 0;
  isReference = false;
  needsScript = false;
  hasDecodedNumbers = false;
  /** Its hits are built by their own times; and of those, that they are not given to triggers here. */
  isByHitTimes = false;
  isOnOwnClock = false;
  /** Its last number, and the wrapper that it came in: more of the same wrapper may share it. */
  lastNumber = NaN;
  lastWrapper = NaN;
  /** Its last event may have been a status event. */
  isLastTentative = false;
  /** Its last event, while that one's leap is in doubt. */
  doubted: { part: EventPart; raw: number } | undefined;
  /** Events that are built by time, until the reference has passed them. */
  readonly waiting: WaitingEvent[] = [];
  /** Of a stream that is built by time: it will add to no event before this one. */
  timedUpTo: number | undefined;
  private times: { number: Float64Array; ns: Float64Array } | undefined;
  private compared = { upTo: -Infinity, ownNs: NaN, referenceNs: NaN };
  private unmatched = { events: 0, fromTrigger: 0, toTrigger: 0 };

  /** `index` counts the streams of a run in the order of their appearance. */
  constructor(
    readonly index: number,
    readonly key: Pick<EventPart, 'source' | 'type' | 'stream' | 'occurrence'>,
    readonly settings: StreamSettings,
  ) {
    this.name = settings.name;
    this.counter = new TriggerCounter(settings.triggerOffset);
  }

  /** It may be silent because its sensor saw nothing. */
  get owesNoEvents(): boolean {
    return this.settings.maySkip || this.isByHitTimes || this.timedUpTo !== undefined;
  }

  /** It will add to no event before this one. */
  get completeBefore(): number {
    if (this.isOnOwnClock) return Infinity;
    return this.timedUpTo ?? (this.counter.admitted > 0 ? this.counter.latest + 1 : Infinity);
  }

  noteTime(number: number, timeNs: number): void {
    this.times ??= { number: new Float64Array(MEMORY).fill(NaN), ns: new Float64Array(MEMORY) };
    this.times.number[slotOf(number)] = number;
    this.times.ns[slotOf(number)] = timeNs;
  }

  /** Of an event that is built by time. `triggers` is how many the reference has given so far. */
  noteMatch(hasTrigger: boolean, triggers: number): void {
    const { unmatched } = this;
    unmatched.events = hasTrigger ? 0 : unmatched.events + 1;
    unmatched.toTrigger = triggers;
    if (hasTrigger) unmatched.fromTrigger = triggers;
  }

  /** A counter that has slipped still counts evenly, but the pauses between its triggers are no longer the same. */
  compareTimes(reference: Stream, toleranceNs: number): void {
    if (!this.times || reference === this) return;
    const { compared } = this;
    const last = Math.min(this.counter.latest, reference.counter.latest);
    for (let number = Math.max(compared.upTo + 1, last - MEMORY, this.counter.first); number <= last; number++) {
      const ownNs = this.timeOf(number);
      const referenceNs = reference.timeOf(number);
      if (Number.isNaN(ownNs + referenceNs)) continue;
      const pauseNs = referenceNs - compared.referenceNs;
      if (Math.abs(ownNs - compared.ownNs - pauseNs) > 2 * toleranceNs + CLOCK_DRIFT * pauseNs) this.counts.mistimed++;
      compared.ownNs = ownNs;
      compared.referenceNs = referenceNs;
    }
    compared.upTo = Math.max(compared.upTo, last);
  }

  /** Frames that came before the first trigger are no fault, unless there never is a reference. */
  account(lastTrigger: number, hasReference: boolean): StreamAccount {
    const { unreferenced, ...counts } = this.counts;
    // Its events without hits may have been numbered, before anything told how it is built.
    if (this.isByHitTimes) counts.repeated = counts.stray = counts.mistimed = 0;
    if (!hasReference && !this.isOnOwnClock) counts.unnumbered += unreferenced;
    const { gaps, admitted, latest } = this.isByHitTimes ? { gaps: 0, admitted: 0, latest: 0 } : this.counter;
    const { events, fromTrigger, toTrigger } = this.unmatched;
    const adrift = events >= ADRIFT.events && toTrigger - fromTrigger >= ADRIFT.triggers ? events : 0;
    const { name, needsScript, settings } = this;
    const behind = admitted > 0 ? lastTrigger - latest : 0;
    return { name, maySkip: settings.maySkip, needsScript, ...counts, missing: gaps, behind, adrift };
  }

  private timeOf(number: number): number {
    return this.times?.number[slotOf(number)] === number ? this.times.ns[slotOf(number)] : NaN;
  }
}

/** What is wrong with a stream, as phrases that follow its name. */
export function faultsOf(account: StreamAccount): string[] {
  const { missing, behind, repeated, stray, unnumbered, mistimed, adrift, maySkip } = account;
  return [
    missing > 0 && !maySkip && `skipped ${missing} triggers`,
    behind > 0 && !maySkip && `lacks the last ${behind} triggers`,
    repeated > 0 && `repeated ${repeated} trigger numbers`,
    stray > 0 && `sent ${stray} trigger numbers far from their neighbours`,
    unnumbered > 0 && `sent ${unnumbered} events with no trigger number or time to build them by`,
    mistimed > 0 && `disagrees with the time reference on ${mistimed} triggers`,
    adrift > 0 && !maySkip && `sent ${adrift} events in a row whose times meet no trigger`,
  ].filter((fault) => fault !== false);
}
