import type { BuildingSettings } from '../../../common/eudaq/eudaq.js';
import { messageOf } from '../../../common/text/errors.js';
import type { Decode, Decoder } from '../decoder.js';
import { planesOfDecoder } from './decoder-planes.js';
import { BUILT_IN_DECODERS } from './decoders/built-in.js';
import type { UserDecoder } from './decoders/user-decoder.js';
import { type EudaqEvent, FLAG, nameHash } from './event.js';
import { type EventPart, MARK, MAX_STREAMS } from './event-part.js';
import { geometryAmong, HitCollector, type Planes } from './hit-collector.js';
import { isBundle } from './splitter.js';
import { TriggerTally } from './trigger-tally.js';

/** One decoder's view of the planes, and its state for each sender. */
interface Reader {
  decoder: Decoder;
  script: UserDecoder | undefined;
  planeBySensor: Map<number, number>;
  planeSet: number;
  senders: { source: number; stream: number; occurrence: number; decode: Decode }[];
}

export interface DecodingOptions {
  building: Pick<BuildingSettings, 'buildBy' | 'timeReference'>;
  planes?: Planes;
  scripts?: UserDecoder[];
  /** Which events scripts are run on. `needed`: those that cannot be built by their header. */
  runsScripts?: 'always' | 'needed' | 'never';
}

/** Decodes the parts of events, and says which of them are no data. */
export class EventDecoder {
  readonly collector: HitCollector;
  tally = new TriggerTally();
  /** Says where an event is, should it be bad. */
  placeOf = (part: EventPart): string => `event ${part.counter}`;
  private readonly readers = new Map<number, Reader>();
  private readonly referenceNames: number[];

  /** A user's decoder replaces the built-in one for the same events. */
  constructor(private readonly options: DecodingOptions) {
    const { planes, scripts = [], building } = options;
    this.collector = new HitCollector(planes);
    const geometry = geometryAmong(planes);
    for (const decoder of [...BUILT_IN_DECODERS, ...scripts]) {
      const rivals = BUILT_IN_DECODERS.slice(0, Math.max(0, BUILT_IN_DECODERS.indexOf(decoder)));
      const planeBySensor = geometry ? planesOfDecoder(geometry, decoder, rivals) : new Map<number, number>();
      const planeSet = [...planeBySensor.values()].reduce((set, plane) => set | (1 << plane), 0);
      const reader = { decoder, script: scripts.find((it) => it === decoder), planeBySensor, planeSet, senders: [] };
      for (const description of decoder.descriptions) this.readers.set(nameHash(description), reader);
    }
    const { timeReference } = building;
    this.referenceNames = timeReference ? [nameHash(timeReference), nameHash(`Producer.${timeReference}`)] : [];
  }

  /** The set of planes that any decoder serves. */
  get decodablePlanes(): number {
    return [...this.readers.values()].reduce((set, { planeSet }) => set | planeSet, 0);
  }

  /** Whether its sub-events are its decoder's to read. A script that knows of none gets them one by one. */
  readonly keepsWhole = (event: EudaqEvent): boolean => {
    const reader = this.readers.get(event.type);
    if (reader?.script?.readsSubEvents !== false) return reader !== undefined;
    return !event.has(FLAG.container) && !(isBundle(event) && event.blockCount === 0);
  };

  hasState(event: EudaqEvent): boolean {
    return this.readers.get(event.type)?.decoder.hasState === true;
  }

  /** Decoders forget what they have seen. */
  startRun(): void {
    for (const reader of this.readers.values()) reader.senders.length = 0;
  }

  /** Fills in the part. Its hits are added to the collector's. */
  decode(event: EudaqEvent, part: EventPart): void {
    const { collector } = this;
    const reader = this.readers.get(event.type);
    const isEmpty = event.blockCount === 0 && event.subEvents.length === 0;
    part.firstHit = collector.hits.count;
    part.servedPlanes = reader?.planeSet ?? 0;
    part.hitPlanes = 0;
    if (event.has(FLAG.fake)) part.marks |= MARK.idle;
    if (!reader) {
      if (isEmpty) part.marks |= this.marksOfEmpty(event, part, false);
      else collector.remarks.of('unknown', event.description).count++;
    } else if (reader.script && !this.admitsScript(reader.script, event, part, isEmpty)) {
      if (isEmpty) part.marks |= this.marksOfEmpty(event, part, true);
    } else this.run(reader, event, part, isEmpty);
    part.hits = collector.hits;
    part.endHit = collector.hits.count;
  }

  private admitsScript({ setsClock }: UserDecoder, event: EudaqEvent, part: EventPart, isEmpty: boolean): boolean {
    const { building, runsScripts = 'always' } = this.options;
    const isNeeded = setsClock || building.buildBy === 'time' || !event.has(FLAG.trigger);
    if (isNeeded) part.marks |= MARK.needsScript;
    return runsScripts === 'always' || (runsScripts === 'needed' && (isNeeded || isEmpty));
  }

  private run(reader: Reader, event: EudaqEvent, part: EventPart, isEmpty: boolean): void {
    const { collector } = this;
    collector.begin(reader.decoder, reader.planeBySensor);
    try {
      decodeOf(reader, part)(event, collector);
    } catch (error) {
      collector.hits.count = part.firstHit;
      const marks = isEmpty ? this.marksOfEmpty(event, part, true) : 0;
      part.marks |= marks | MARK.failed;
      if (marks !== 0) return;
      const remark = collector.remarks.of('undecodable', event.description);
      if (reader.script) remark.isOfScript = true;
      if (remark.count++ === 0) remark.detail = `${this.placeOf(part)}, ${messageOf(error)}`;
      return;
    }
    part.marks |= collector.isReady ? MARK.decoded : MARK.decoded | MARK.failed;
    part.hitPlanes = collector.hitPlanes;
    if (collector.hits.count > part.firstHit && Number.isFinite(collector.timeSumNs)) {
      part.marks |= MARK.timedHits | MARK.prefersTime;
    }
    const [hasNumber, hasSpan] = [collector.trigger >= 0, !Number.isNaN(collector.beginNs)];
    if (hasNumber) {
      part.trigger = collector.trigger;
      part.marks |= MARK.decodedNumber;
    }
    if (hasSpan) {
      part.epochNs = 0;
      part.beginNs = collector.beginNs;
      part.endNs = collector.endNs;
      part.marks |= MARK.prefersTime;
    }
    const { inputTimesNs } = collector;
    const isTrigger = inputTimesNs !== undefined && (part.trigger >= 0 || part.epochNs + part.beginNs > 0);
    if (isEmpty && !collector.hasHits && !hasNumber && !hasSpan) {
      part.marks |= this.marksOfEmpty(event, part, true) & (isTrigger ? MARK.idle : ~0);
    }
    if (inputTimesNs && !part.has(MARK.idle | MARK.tentative)) this.tally.add(inputTimesNs);
  }

  /** An event without blocks is a marker, a status event with its readings as tags, a trigger, or a readout that saw nothing. */
  private marksOfEmpty(event: EudaqEvent, part: EventPart, hasDecoder: boolean): number {
    const [hasNumber, hasTime] = [event.has(FLAG.trigger), event.has(FLAG.time)];
    if (event.has(FLAG.first | FLAG.last) && !hasNumber) return MARK.idle;
    if (!hasDecoder && /status/i.test(event.description)) return MARK.tentative;
    if (event.tagCount === 0) return hasNumber || hasTime || (hasDecoder && part.inherited >= 0) ? 0 : MARK.tentative;
    const isOfReference = this.referenceNames.includes(event.type) || this.referenceNames.includes(event.stream);
    return hasTime && (isOfReference || (hasNumber && !hasDecoder)) ? 0 : MARK.tentative;
  }
}

function decodeOf({ decoder, senders }: Reader, { source, stream, occurrence }: EventPart): Decode {
  if (!decoder.hasState && senders.length > 0) return senders[0].decode;
  for (const sender of senders) {
    if (sender.stream === stream && sender.source === source && sender.occurrence === occurrence) return sender.decode;
  }
  if (senders.length === MAX_STREAMS) throw new Error(`more than ${MAX_STREAMS} senders have such events`);
  return senders[senders.push({ source, stream, occurrence, decode: decoder.start() }) - 1].decode;
}
