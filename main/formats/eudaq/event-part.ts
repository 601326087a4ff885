import { Records } from '../sources/record-store.js';
import { descriptionAt } from './event.js';

/** What is known of a part, a bit each. */
export const MARK = {
  /** A marker of the run or a fake, which is never built. */
  idle: 1,
  /** It is empty, and may be a status event. It counts only if it has the very number that its stream is to send next. */
  tentative: 2,
  /** It came in a wrapper, right after another of its kind, and may share that one's number. */
  followsSibling: 4,
  /** Its own time, if it has one, goes before the number that it has inherited. */
  prefersTime: 8,
  /** What it has inherited is only the collector's count of its events. */
  inheritsCounter: 16,
  decoded: 32,
  failed: 64,
  /** Its decoder, and not its header, gave the number. */
  decodedNumber: 128,
  /** Every hit has a time. */
  timedHits: 256,
  /** Only the user's script can tell where it belongs. */
  needsScript: 512,
  /** Its decoder has yet to see it. */
  pending: 1024,
  /** An export has given it to this trigger, and may have given it others of its kind too. */
  exported: 2048,
} as const;

/** Corrupt data can invent any number of them. */
export const MAX_STREAMS = 64;

const NO_HITS = new Records(0);

/** An event as its producer sent it, on its way into an export. */
export interface SentEvent {
  bytes: Uint8Array;
  /** In the order of arrival. */
  index: number;
  source: number;
  stream: number;
  /** Tells the streams of one source apart. */
  kind: string;
  /** `loose`: it belongs to no trigger, and waits for its turn. */
  state: 'held' | 'loose' | 'written';
}

/** Makes a part's `sent` from bytes that are valid only during the call. */
export type KeepSent = (bytes: Uint8Array, part: EventPart) => SentEvent;

/** One sender's event, out of its container and decoded. The object is used again for the next. */
export class EventPart {
  /** Which connection it came over; 0 in a file. */
  source = 0;
  /** The stream number of the outermost event, whose sender's count `counter` is. */
  outerStream = 0;
  type = 0;
  stream = 0;
  /** How many of its type and stream come before it in its container. */
  occurrence = 0;
  counter = 0;
  marks = 0;
  /** NaN if it has none, as with the next and the span. */
  trigger = NaN;
  /** The number of the container that it came in. */
  inherited = NaN;
  /** The span counts from here, so that it is exact also on a clock that counts from 1970. */
  epochNs = 0;
  beginNs = NaN;
  endNs = NaN;
  /** Laid out as in a hit packet, with the hit's own time or NaN. */
  hits = NO_HITS;
  firstHit = 0;
  endHit = 0;
  /** Sets of planes, a bit each: those of its decoder, and those with hits. */
  servedPlanes = 0;
  hitPlanes = 0;
  /** It begins in `bytes` at `start`, and the outermost event at `outerStart`. */
  bytes: Uint8Array = new Uint8Array(0);
  start = 0;
  outerStart = 0;
  /** What an export writes for it. Of the parts of a producer's wrapper, the first has the whole wrapper. */
  sent: SentEvent | undefined;

  get description(): string {
    return descriptionAt(this.bytes, this.start);
  }

  /** Its decoder has found no hit in it, so nothing is lost if it is not built. */
  get isBlank(): boolean {
    return this.has(MARK.decoded) && this.endHit === this.firstHit;
  }

  has(marks: number): boolean {
    return (this.marks & marks) !== 0;
  }

  sortHitsByTime(): void {
    const { firstHit, endHit } = this;
    const { doubles, words } = this.hits;
    let at = firstHit + 1;
    while (at < endHit && doubles[2 * at - 2] <= doubles[2 * at]) at++;
    if (at >= endHit) return;
    const order = Array.from({ length: endHit - firstHit }, (_, index) => firstHit + index);
    order.sort((a, b) => doubles[2 * a] - doubles[2 * b]);
    const sorted = new Uint32Array(4 * order.length).map((_, word) => words[4 * order[word >> 2] + (word & 3)]);
    words.set(sorted, 4 * firstHit);
  }

  /** One that owns its hits. */
  copy(): EventPart {
    const copy = Object.assign(new EventPart(), this);
    copy.hits = this.endHit > this.firstHit ? new Records(this.endHit - this.firstHit) : NO_HITS;
    copy.hits.words.set(this.hits.words.subarray(4 * this.firstHit, 4 * this.endHit));
    copy.firstHit = 0;
    copy.endHit = copy.hits.capacity;
    return copy;
  }
}
