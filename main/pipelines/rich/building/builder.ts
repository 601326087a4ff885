import type { StageAccount } from '../../../../common/trigger/trigger.js';
import type { Packet } from '../../../dataplane/rings/packet-source.js';
import type { BatchShape, EventBuilder, OpenBatch } from '../../../dataplane/pipeline.js';
import { workingWords } from '../layout.js';
import { ENCODING, EVENT, fragmentWord, HEADER } from './batch-layout.js';
import { MAX_PACKET_WORDS, PACKED_EVENT } from './event-packet.js';

const BATCH_EVENT_WORDS = 2 ** 20;

export function maxInputWords(maxEvents: number): number {
  return HEADER.size + BATCH_EVENT_WORDS + MAX_PACKET_WORDS + EVENT.size * maxEvents;
}

/** Copies the packets of `eventPackets` into the batch, and indexes the events in them. */
export class RichEventBuilder implements EventBuilder {
  private batch!: OpenBatch;
  private table = new Uint32Array(0);
  private end = HEADER.size;
  /** The tail of a packet whose events did not all fit in the last batch. */
  private readonly carried = new Uint32Array(MAX_PACKET_WORDS);
  private carriedWords = 0;
  private carriedArrivalMs = 0;

  constructor(private readonly detailedEvents: number) {}

  get isFull(): boolean {
    return this.batch.events === this.batch.maxEvents || this.end >= HEADER.size + BATCH_EVENT_WORDS;
  }

  open(batch: OpenBatch): void {
    this.batch = batch;
    this.end = HEADER.size;
    if (this.table.length < EVENT.size * batch.maxEvents) this.table = new Uint32Array(EVENT.size * batch.maxEvents);
    this.append(this.carried.subarray(0, this.carriedWords), this.carriedArrivalMs);
  }

  accept({ bytes, arrivalMs }: Packet): void {
    this.append(new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length >>> 2), arrivalMs);
  }

  close(): BatchShape {
    const { words, events } = this.batch;
    words[HEADER.eventCount] = events;
    words[HEADER.eventsAt] = this.end;
    words.fill(0, HEADER.linksAt, HEADER.size);
    words.set(this.table.subarray(0, EVENT.size * events), this.end);
    return { inputWords: this.end + EVENT.size * events, ...workingWords(events, this.detailedEvents) };
  }

  accounts(): StageAccount[] {
    return [];
  }

  private append(words: Uint32Array, arrivalMs: number): void {
    const { batch, table } = this;
    let [at, event] = [0, batch.events];
    for (; at < words.length && event < batch.maxEvents; event++) {
      const row = EVENT.size * event;
      table[row + EVENT.timestamp] = words[at + PACKED_EVENT.timestamp];
      const [hits, hasPositions] = [words[at + PACKED_EVENT.hitCount], words[at + PACKED_EVENT.hasPositions]];
      at += PACKED_EVENT.size;
      table[row + EVENT.fragments] = fragmentWord(
        this.end + at,
        hits,
        hasPositions ? ENCODING.position : ENCODING.upperHalf,
      );
      at += hits << hasPositions;
    }
    batch.words.set(words.subarray(0, at), this.end);
    batch.addEvents(event - batch.events, arrivalMs);
    this.end += at;
    this.carried.set(words.subarray(at));
    this.carriedWords = words.length - at;
    this.carriedArrivalMs = arrivalMs;
  }
}
