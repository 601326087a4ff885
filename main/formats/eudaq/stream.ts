import type { EudaqEvent } from './event.js';
import { MEMORY, TriggerCounter } from './trigger-counter.js';

/** How well one stream kept step with the others, in one run. */
export interface StreamAccount {
  name: string;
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

/** The events of one kind from one sender. */
export class Stream {
  readonly counter = new TriggerCounter();
  readonly counts = { events: 0, repeated: 0, stray: 0, unnumbered: 0, unreferenced: 0, mistimed: 0 };
  /** Its last event, while that one's leap is in doubt. */
  doubted: { event: EudaqEvent; raw: number } | undefined;
  /** Events that are built by time, until the reference has passed them. */
  readonly waiting: { event: EudaqEvent; beginNs: number; endNs: number; arrivalMs: number }[] = [];
  /** Of a stream that is built by time: it will add to no event before this one. */
  timedUpTo: number | undefined;
  private times: { number: Float64Array; ns: Float64Array } | undefined;
  private compared = { upTo: -Infinity, ownNs: NaN, referenceNs: NaN };
  private unmatched = { events: 0, fromTrigger: 0, toTrigger: 0 };

  constructor(readonly name: string) {}

  /** It will add to no event before this one. */
  get completeBefore(): number {
    return this.timedUpTo ?? (this.counter.admitted > 0 ? this.counter.latest + 1 : Infinity);
  }

  noteTime(number: number, timeNs: number): void {
    this.times ??= { number: new Float64Array(MEMORY).fill(NaN), ns: new Float64Array(MEMORY) };
    this.times.number[number % MEMORY] = number;
    this.times.ns[number % MEMORY] = timeNs;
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
      const [ownNs, referenceNs] = [this.timeOf(number), reference.timeOf(number)];
      if (Number.isNaN(ownNs + referenceNs)) continue;
      const pauseNs = referenceNs - compared.referenceNs;
      if (Math.abs(ownNs - compared.ownNs - pauseNs) > 2 * toleranceNs + CLOCK_DRIFT * pauseNs) this.counts.mistimed++;
      Object.assign(compared, { ownNs, referenceNs });
    }
    compared.upTo = Math.max(compared.upTo, last);
  }

  /** Frames that came before the first trigger are no fault, unless there never is a reference. */
  account(lastTrigger: number, hasReference: boolean): StreamAccount {
    const { unreferenced, ...counts } = this.counts;
    if (!hasReference) counts.unnumbered += unreferenced;
    const { gaps, admitted, latest } = this.counter;
    const { events, fromTrigger, toTrigger } = this.unmatched;
    const adrift = events >= ADRIFT.events && toTrigger - fromTrigger >= ADRIFT.triggers ? events : 0;
    return { name: this.name, ...counts, missing: gaps, behind: admitted > 0 ? lastTrigger - latest : 0, adrift };
  }

  private timeOf(number: number): number {
    return this.times?.number[number % MEMORY] === number ? this.times.ns[number % MEMORY] : NaN;
  }
}

/** What is wrong with a stream, as phrases that follow its name. */
export function faultsOf(account: StreamAccount, maySkip = false): string[] {
  const { missing, behind, repeated, stray, unnumbered, mistimed, adrift } = account;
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
