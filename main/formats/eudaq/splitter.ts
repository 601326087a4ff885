import { tluDecoder } from './decoders/tlu.js';
import { type EudaqEvent, FLAG, nameHash } from './event.js';
import { EventPart, type KeepSent, MARK, MAX_STREAMS } from './event-part.js';

export const TLU_TYPE = nameHash(tluDecoder.descriptions[0]);
/** Of the containers that an export writes. Their counter is no trigger number. */
export const OWN_CONTAINER = 'BeamdeskEvent';
const OWN_CONTAINER_TYPE = nameHash(OWN_CONTAINER);

/** A TLU's times are good although it does not flag them. */
const hasTime = (event: EudaqEvent): boolean => event.has(FLAG.time) || event.type === TLU_TYPE;

/** As Timepix3 and Caribou producers send several of their events at once. */
export const isBundle = ({ subEvents, type }: EudaqEvent): boolean => subEvents[0]?.type === type;

/** Takes containers apart, at any depth, and says of each part what the headers tell. */
export class Splitter {
  private readonly part = new EventPart();
  /** The parts of one event. For each: its stream, and the nearest wrappers with a number and with a time. */
  private readonly events: EudaqEvent[] = [];
  private readonly streams: number[] = [];
  private readonly numbered: (EudaqEvent | undefined)[] = [];
  private readonly timed: (EudaqEvent | undefined)[] = [];
  /** The outermost wrapper around it that is not flagged as a collector's. */
  private readonly wrappers: (EudaqEvent | undefined)[] = [];
  private count = 0;

  /** `keepsWhole`: whether an event's decoder reads its sub-events. */
  constructor(
    private readonly keepsWhole: (event: EudaqEvent) => boolean,
    private readonly onPart: (event: EudaqEvent, part: EventPart) => void,
    private readonly keep?: KeepSent,
  ) {}

  split(outer: EudaqEvent, source = 0): void {
    const { part, events, streams, wrappers } = this;
    this.count = 0;
    this.gather(outer, outer.stream, undefined, undefined, undefined);
    const isContainer = this.count !== 1 || events[0] !== outer;
    const sibling = isContainer ? this.firstNumber(outer) : NaN;
    const byCounter = isContainer && Number.isNaN(sibling) && !isBundle(outer) && outer.type !== OWN_CONTAINER_TYPE;
    for (let index = 0; index < this.count; index++) {
      const event = events[index];
      const wrapper = wrappers[index];
      const numbered = this.numbered[index];
      const timed = this.timed[index];
      part.source = source;
      part.outerStream = outer.stream;
      part.outerStart = outer.start;
      part.bytes = event.source;
      part.start = event.start;
      part.type = event.type;
      part.stream = streams[index];
      part.counter = event.counter;
      part.occurrence = wrapper ? 0 : this.occurrenceOf(index);
      part.trigger = event.has(FLAG.trigger) ? event.trigger : NaN;
      part.inherited = numbered ? numbered.trigger : byCounter ? outer.counter : sibling;
      part.epochNs = timed ? timed.epochNs : 0;
      part.beginNs = timed ? timed.beginSinceEpochNs : NaN;
      part.endNs = timed ? timed.endSinceEpochNs : NaN;
      const isInSameWrapper = wrapper !== undefined && index > 0 && wrappers[index - 1] === wrapper;
      part.marks =
        (isInSameWrapper ? MARK.followsSibling : 0) |
        (numbered?.type === OWN_CONTAINER_TYPE ? MARK.exported : 0) |
        (byCounter && !numbered ? MARK.inheritsCounter : 0) |
        (byCounter && !outer.has(FLAG.container) ? MARK.prefersTime : 0);
      if (this.keep) part.sent = isInSameWrapper ? undefined : this.keep((wrapper ?? event).bytes, part);
      this.onPart(event, part);
    }
  }

  private gather(
    event: EudaqEvent,
    stream: number,
    numbered: EudaqEvent | undefined,
    timed: EudaqEvent | undefined,
    wrapper: EudaqEvent | undefined,
  ): void {
    const { subEvents } = event;
    if (subEvents.length > 0 ? this.keepsWhole(event) : !event.has(FLAG.container)) {
      const index = this.count++;
      this.events[index] = event;
      this.streams[index] = stream;
      this.numbered[index] = numbered;
      this.timed[index] = hasTime(event) ? event : timed;
      this.wrappers[index] = wrapper;
      return;
    }
    const isCollected = event.has(FLAG.container) && !isBundle(event);
    for (const subEvent of subEvents) {
      this.gather(
        subEvent,
        // A producer numbers only the outer event of those that it sends.
        isCollected || subEvent.stream !== 0 ? subEvent.stream : stream,
        event.has(FLAG.trigger) ? event : numbered,
        !isCollected && hasTime(event) ? event : timed,
        wrapper ?? (isCollected ? undefined : event),
      );
    }
  }

  /** The container's, or else that of the first part which has one. */
  private firstNumber(outer: EudaqEvent): number {
    if (outer.has(FLAG.trigger)) return outer.trigger;
    for (let index = 0; index < this.count; index++) {
      const numbered = this.events[index].has(FLAG.trigger) ? this.events[index] : this.numbered[index];
      if (numbered) return numbered.trigger;
    }
    return NaN;
  }

  private occurrenceOf(index: number): number {
    const { events, streams } = this;
    let occurrence = 0;
    // There are no more streams than that, and a corrupt container may have thousands of parts.
    for (let other = Math.min(index, MAX_STREAMS) - 1; other >= 0; other--) {
      if (events[other].type !== events[index].type || streams[other] !== streams[index]) continue;
      // A status event takes no place among those with data.
      if (events[other].blockCount > 0 || events[other].tagCount === 0) occurrence++;
    }
    return occurrence;
  }
}
