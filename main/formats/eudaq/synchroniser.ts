import type { BuildingSettings } from '../../../common/eudaq/eudaq.js';
import { type EventPart, MARK } from './event-part.js';
import type { OnAssigned, Stream, StreamAccount } from './stream.js';
import { StreamList, type StreamNaming } from './stream-list.js';
import { TimeMatcher } from './time-matcher.js';

const NO_TRIGGERS: readonly number[] = [];
/** Senders whose status events are counted. Corrupt data can invent any number of them. */
const MAX_STATUS_SENDERS = 256;

/**
 * Builds one run's events: finds the trigger that each belongs to, by its number or by its time, and keeps account of
 * streams that fall out of step. The order in which different streams arrive does not matter.
 */
export class Synchroniser {
  /** The highest trigger so far. */
  latest = -1;
  readonly streams: StreamList;
  private readonly matcher: TimeMatcher;
  private readonly isOfFile: boolean;
  private reference: Stream | undefined;
  /** Some events are a script's to build, and it has not seen them. They may be the reference's. */
  private hasUnjudged = false;
  private originNs = NaN;
  private wrapper = 0;
  /** By sender. They take a place in its count of events, which may stand in for the trigger number. */
  private readonly statusCounts = new Map<number, number>();
  private readonly oneTrigger = [0];

  constructor(
    private readonly settings: BuildingSettings,
    private readonly onAssigned: OnAssigned,
    naming: StreamNaming = {},
  ) {
    this.streams = new StreamList(settings, naming);
    this.matcher = new TimeMatcher(settings.timeToleranceNs, onAssigned);
    this.isOfFile = naming.isOfFile === true;
  }

  /** No stream that has been heard from will add to a trigger before this one. */
  get completeBefore(): number {
    let least = this.latest + 1;
    for (const stream of this.streams.all) least = Math.min(least, stream.completeBefore);
    return least;
  }

  /** Those that the most complete stream has sent. Where no numbers are known, its events. */
  get triggerCount(): number {
    const most = (of: (stream: Stream) => number): number => Math.max(0, ...this.streams.all.map(of));
    return most(({ counter }) => counter.admitted) || most(({ counts }) => counts.events);
  }

  /** On the reference's clock, with its offset; NaN if that has not told. */
  triggerTimeNs(trigger: number): number {
    return this.originNs + this.matcher.timeOf(trigger);
  }

  /** Returns whether it is an event that can be built. */
  add(part: EventPart, arrivalMs = 0): boolean {
    if (!part.has(MARK.followsSibling)) this.wrapper++;
    if (part.has(MARK.idle)) return this.pass(part);
    const known = this.streams.find(part);
    if (part.has(MARK.tentative)) {
      if (known && !part.has(MARK.failed) && this.admitIfNext(part, known)) return true;
      if (part.start === part.outerStart) this.countStatus(part.outerStream);
      return this.pass(part);
    }
    const stream = known ?? this.streams.add(part);
    if (!stream) return this.pass(part);
    stream.counts.events++;
    stream.hitPlanes |= part.hitPlanes;
    if (part.has(MARK.needsScript)) {
      stream.needsScript = true;
      if (!part.has(MARK.decoded | MARK.failed)) {
        this.pass(part);
        this.hasUnjudged = true;
        return true;
      }
    }
    if (part.has(MARK.decodedNumber)) stream.hasDecodedNumbers = true;
    // Its header need not count as its decoder does.
    if (part.has(MARK.failed) && stream.hasDecodedNumbers) return this.admitIfNext(part, stream) || this.pass(part);
    return this.place(part, stream, arrivalMs);
  }

  /** Assigns what is still held. */
  finish(): void {
    for (const stream of this.streams.all) this.settleDoubt(stream, undefined);
    this.release(Infinity);
  }

  /** Stops waiting for the time reference, for events that arrived by this time. */
  release(dueMs: number): void {
    for (const stream of this.streams.all) if (stream.waiting.length > 0) this.matcher.match(stream, dueMs);
  }

  accounts(): StreamAccount[] {
    const needsNoMore = this.reference !== undefined || this.hasUnjudged || this.settings.triggerless;
    return this.streams.all.map((stream) => stream.account(this.latest, needsNoMore));
  }

  private place(part: EventPart, stream: Stream, arrivalMs: number): boolean {
    const hasNumber = part.trigger >= 0;
    const hasSpan = !Number.isNaN(part.beginNs);
    const hasTimedHits = part.has(MARK.timedHits);
    const hasHits = part.endHit > part.firstHit;
    if (hasSpan && !this.reference && stream.settings.mayBeReference && (hasNumber || !hasTimedHits)) {
      this.reference = stream;
      stream.isReference = true;
    }
    const { buildBy, triggerless } = this.settings;
    const goesByTime = !stream.isReference && (buildBy === 'time' || (!hasNumber && part.has(MARK.prefersTime)));
    if (hasTimedHits ? goesByTime || triggerless : stream.isByHitTimes && !hasHits) {
      stream.isByHitTimes = true;
      stream.isOnOwnClock = triggerless || this.isOfFile;
      if (stream.isOnOwnClock || !(hasTimedHits || hasSpan)) this.onAssigned(part, NO_TRIGGERS, stream);
      else this.placeByTime(part, stream, arrivalMs);
      return true;
    }
    const given = this.numberOf(part);
    const raw = stream.isReference && Number.isNaN(given) ? this.counted(part, part.counter) : given;
    if (hasSpan && (goesByTime || Number.isNaN(raw))) this.placeByTime(part, stream, arrivalMs);
    else if (!Number.isNaN(raw)) this.placeByNumber(part, stream, raw);
    else {
      // A chip's heartbeat has nothing to build, and an event that cannot be decoded has been reported.
      if (!part.isBlank && !part.has(MARK.failed)) stream.counts.unnumbered++;
      this.onAssigned(part, NO_TRIGGERS, hasHits ? stream : undefined);
      return false;
    }
    return true;
  }

  private pass(part: EventPart): false {
    this.onAssigned(part, NO_TRIGGERS);
    return false;
  }

  private numberOf(part: EventPart): number {
    if (part.trigger >= 0) return part.trigger;
    return part.has(MARK.inheritsCounter) ? this.counted(part, part.inherited) : part.inherited;
  }

  private counted({ outerStream }: EventPart, counter: number): number {
    return this.statusCounts.size === 0 ? counter : Math.max(0, counter - (this.statusCounts.get(outerStream) ?? 0));
  }

  private countStatus(sender: number): void {
    const { statusCounts } = this;
    if (statusCounts.size < MAX_STATUS_SENDERS) statusCounts.set(sender, (statusCounts.get(sender) ?? 0) + 1);
  }

  private placeByTime(part: EventPart, stream: Stream, arrivalMs: number): void {
    // In a file nothing is gained by waiting with an event that has no hits, such as a time stamp.
    if (this.isOfFile && part.isBlank) {
      stream.timedUpTo ??= 0;
      return this.onAssigned(part, NO_TRIGGERS, stream);
    }
    const spanShiftNs = this.shiftOf(part.epochNs, stream);
    this.matcher.add(part, stream, spanShiftNs, this.shiftOf(0, stream), arrivalMs);
  }

  private placeByNumber(part: EventPart, stream: Stream, raw: number): void {
    if (stream.doubted) this.settleDoubt(stream, raw);
    if (stream.counter.isLeap(stream.counter.unwrap(raw))) stream.doubted = { part: part.copy(), raw };
    else this.admit(part, stream, raw);
  }

  private settleDoubt(stream: Stream, nextRaw: number | undefined): void {
    const { doubted, counter } = stream;
    if (!doubted) return;
    stream.doubted = undefined;
    const number = counter.unwrap(doubted.raw);
    const isBorneOut =
      nextRaw === undefined
        ? number > counter.latest && number <= this.latest
        : counter.confirms(number, counter.unwrap(nextRaw));
    if (isBorneOut) return this.admit(doubted.part, stream, doubted.raw);
    stream.counts.stray++;
    this.pass(doubted.part);
  }

  /** For an event whose number is not to be trusted. It can fill a gap, but start no trigger and repeat none. */
  private admitIfNext(part: EventPart, stream: Stream): boolean {
    const { counter } = stream;
    const raw = this.numberOf(part);
    const number = counter.unwrap(raw);
    if (number !== counter.latest + 1 || stream.isByHitTimes) return false;
    counter.admit(number, raw);
    stream.lastNumber = number;
    stream.isLastTentative = true;
    this.assign(part, stream, number);
    return true;
  }

  private admit(part: EventPart, stream: Stream, raw: number): void {
    const number = stream.counter.unwrap(raw);
    const mayShare = stream.isLastTentative || stream.lastWrapper === this.wrapper || part.has(MARK.exported);
    const isShared = mayShare && number === stream.lastNumber;
    if (!isShared && !stream.counter.admit(number, raw)) {
      stream.counts.repeated++;
      return void this.pass(part);
    }
    const isNew = !isShared || stream.isLastTentative;
    stream.lastNumber = number;
    stream.lastWrapper = this.wrapper;
    stream.isLastTentative = false;
    if (number > this.latest) this.latest = number;
    this.assign(part, stream, number);
    if (isNew && number >= 0 && !Number.isNaN(part.beginNs)) this.noteTime(part, stream, number);
  }

  private assign(part: EventPart, stream: Stream, number: number): void {
    this.oneTrigger[0] = number;
    // An offset may put an event before the first trigger.
    this.onAssigned(part, number < 0 ? NO_TRIGGERS : this.oneTrigger, stream);
  }

  private noteTime(part: EventPart, stream: Stream, number: number): void {
    const { reference, matcher } = this;
    const timeNs = part.beginNs + this.shiftOf(part.epochNs, stream);
    stream.noteTime(number, timeNs);
    if (stream === reference) matcher.addTrigger(number, timeNs);
    if (!reference) return;
    for (const other of this.streams.all) {
      other.compareTimes(reference, this.settings.timeToleranceNs);
      if (other.waiting.length > 0) matcher.match(other);
    }
  }

  /** What takes a stream's times since an epoch to the common origin. Exact also for clocks that count from 1970. */
  private shiftOf(epochNs: number, stream: Stream): number {
    if (Number.isNaN(this.originNs)) this.originNs = epochNs;
    return epochNs - this.originNs + stream.settings.timeOffsetNs;
  }
}
