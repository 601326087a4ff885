import type { BuildingSettings } from '../../../common/eudaq/eudaq.js';
import { tluDecoder } from './decoders/tlu.js';
import { type EudaqEvent, FLAG, nameHash } from './event.js';
import { Stream, type StreamAccount } from './stream.js';
import { TimeMatcher } from './time-matcher.js';

const TLU_TYPE = nameHash(tluDecoder.descriptions[0]);
/** Corrupt data can invent any number of them. */
const MAX_STREAMS = 64;

/** Takes every event once, with the triggers that it belongs to: none, and no stream, if it cannot be built. */
export type OnAssigned = (event: EudaqEvent, triggers: readonly number[], stream?: Stream) => void;

/** A TLU's times are good although it does not flag them. */
const hasTime = (event: EudaqEvent): boolean => event.has(FLAG.time) || event.type === TLU_TYPE;

/**
 * Builds one run's events: finds the trigger that each belongs to, by its number or by its time, and keeps account of
 * streams that fall out of step. The order in which different streams arrive does not matter.
 */
export class Synchroniser {
  /** The highest trigger so far. */
  latest = -1;
  private readonly streams = new Map<string, Stream>();
  private readonly matcher: TimeMatcher;
  private reference: Stream | undefined;
  private arrivalMs = 0;
  private originNs: bigint | undefined;

  constructor(
    private readonly settings: BuildingSettings,
    private readonly onAssigned: OnAssigned,
  ) {
    this.matcher = new TimeMatcher(settings.timeToleranceNs, onAssigned);
  }

  /** No stream that has been heard from will add to a trigger before this one. */
  get completeBefore(): number {
    let least = this.latest + 1;
    for (const stream of this.streams.values()) least = Math.min(least, stream.completeBefore);
    return least;
  }

  /** Those that the most complete stream has sent. */
  get triggerCount(): number {
    return Math.max(0, ...[...this.streams.values()].map(({ counter }) => counter.admitted));
  }

  /** `sender` is the producer's name, where that is known. A collector's container is taken apart and built anew. */
  add(event: EudaqEvent, sender = '', arrivalMs = 0): void {
    this.arrivalMs = arrivalMs;
    if (!event.has(FLAG.container)) return this.place(event, this.streamOf(event, sender, 0), undefined);
    const parts = partsOf(event);
    const numbered = event.has(FLAG.trigger) ? event : parts.find((part) => part.has(FLAG.trigger));
    const occurrences = new Map<number, number>();
    for (const part of parts) {
      const kind = part.type ^ part.stream;
      const occurrence = occurrences.get(kind) ?? 0;
      occurrences.set(kind, occurrence + 1);
      this.place(part, this.streamOf(part, sender, occurrence), numbered?.trigger ?? event.counter);
    }
  }

  /** Assigns what is still held. */
  finish(): void {
    for (const stream of this.streams.values()) this.settleDoubt(stream, undefined);
    this.release(Infinity);
  }

  /** Stops waiting for the time reference, for events that arrived by this time. */
  release(dueMs: number): void {
    for (const stream of this.streams.values()) if (stream.waiting.length > 0) this.matcher.match(stream, dueMs);
  }

  accounts(): StreamAccount[] {
    return [...this.streams.values()].map((stream) => stream.account(this.latest, this.reference !== undefined));
  }

  private streamOf(event: EudaqEvent, sender: string, occurrence: number): Stream | undefined {
    const { streams } = this;
    const key = `${sender} ${event.type} ${event.stream} ${occurrence}`;
    const known = streams.get(key);
    if (known || streams.size === MAX_STREAMS) return known;
    // A file does not name its producers, but their streams are numbered after them.
    const { timeReference = '', maySkipTriggers } = this.settings;
    const named = [timeReference, ...maySkipTriggers].find((name) => nameHash(`Producer.${name}`) === event.stream);
    const name = sender || named || event.description.slice(0, 60);
    const isTaken = [...streams.values()].some((other) => other.name === name);
    return streams.set(key, new Stream(isTaken ? `${name} (${streams.size + 1})` : name)).get(key);
  }

  /** `inherited` is the trigger of the container that it came in. */
  private place(event: EudaqEvent, stream: Stream | undefined, inherited: number | undefined): void {
    const isMarker = event.has(FLAG.first | FLAG.last) && !event.has(FLAG.trigger) && event.blocks.size === 0;
    if (!stream || isMarker || event.has(FLAG.fake)) return this.onAssigned(event, []);
    stream.counts.events++;
    const { buildBy, timeReference } = this.settings;
    const isTimed = hasTime(event);
    if (isTimed && !this.reference && (timeReference ? stream.name === timeReference : event.type === TLU_TYPE)) {
      this.reference = stream;
    }
    const isReference = stream === this.reference;
    const isByTime = isTimed && !isReference && buildBy === 'time';
    if (event.has(FLAG.trigger) && !isByTime) return this.placeByNumber(event, stream, event.trigger);
    if (inherited !== undefined && !isByTime) return this.placeByNumber(event, stream, inherited);
    if (isReference) return this.placeByNumber(event, stream, event.counter);
    if (!isTimed) {
      stream.counts.unnumbered++;
      return this.onAssigned(event, []);
    }
    const [beginNs, endNs] = [this.sinceOrigin(event.beginNs), this.sinceOrigin(event.endNs)];
    stream.waiting.push({ event: event.copy(), beginNs, endNs, arrivalMs: this.arrivalMs });
    this.matcher.match(stream);
  }

  private placeByNumber(event: EudaqEvent, stream: Stream, raw: number): void {
    if (stream.doubted) this.settleDoubt(stream, raw);
    if (stream.counter.isLeap(stream.counter.unwrap(raw))) stream.doubted = { event: event.copy(), raw };
    else this.admit(event, stream, raw);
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
    if (isBorneOut) return this.admit(doubted.event, stream, doubted.raw);
    stream.counts.stray++;
    this.onAssigned(doubted.event, []);
  }

  private admit(event: EudaqEvent, stream: Stream, raw: number): void {
    const number = stream.counter.unwrap(raw);
    if (!stream.counter.admit(number, raw)) {
      stream.counts.repeated++;
      return this.onAssigned(event, []);
    }
    this.latest = Math.max(this.latest, number);
    this.onAssigned(event, [number], stream);
    if (!hasTime(event)) return;
    const { reference, matcher } = this;
    const timeNs = this.sinceOrigin(event.beginNs);
    stream.noteTime(number, timeNs);
    if (stream === reference) matcher.addTrigger(number, timeNs);
    if (!reference) return;
    for (const other of this.streams.values()) {
      other.compareTimes(reference, this.settings.timeToleranceNs);
      if (other.waiting.length > 0) matcher.match(other);
    }
  }

  /** Exact also for clocks that count from 1970. */
  private sinceOrigin(timeNs: bigint): number {
    return Number(timeNs - (this.originNs ??= timeNs));
  }
}

function partsOf(event: EudaqEvent): EudaqEvent[] {
  const { subEvents } = event;
  if (!event.has(FLAG.container)) return [event];
  return subEvents.some((part) => part.has(FLAG.container)) ? subEvents.flatMap(partsOf) : subEvents;
}
