import type { StageAccount } from '../../../../common/trigger/trigger.js';
import type { Packet } from '../../../dataplane/rings/packet-source.js';
import type { BatchShape, EventBuilder, OpenBatch } from '../../../dataplane/pipeline.js';
import { ENCODING, FRAGMENT, fragmentWord, INDEX_ENTRY } from '../../../formats/na62/fragment-index.js';
import { workingWords } from '../layout.js';
import { HEADER, SEGMENT } from './batch-layout.js';
import { MAX_PACKET_WORDS, PACKED_EVENT } from './event-packet.js';

const BATCH_EVENT_WORDS = 2 ** 20;
/** Its batches have one segment, on one link. */
const PACKETS_AT = HEADER.size + SEGMENT.size;

export function maxInputWords(maxEvents: number): number {
  return PACKETS_AT + BATCH_EVENT_WORDS + MAX_PACKET_WORDS + INDEX_ENTRY.size * maxEvents;
}

/** Copies the packets of `eventPackets` into the batch, and indexes the events in them. */
export class RichEventBuilder implements EventBuilder {
  private batch!: OpenBatch;
  /** The index, with the place of each event's hits where their distance will stand. */
  private table = new Uint32Array(0);
  private end = PACKETS_AT;
  /** The tail of a packet whose events did not all fit in the last batch. */
  private readonly carried = new Uint32Array(MAX_PACKET_WORDS);
  private carriedWords = 0;
  private carriedArrivalMs = 0;

  constructor(private readonly detailedEvents: number) {}

  get isFull(): boolean {
    return this.batch.events === this.batch.maxEvents || this.end >= PACKETS_AT + BATCH_EVENT_WORDS;
  }

  open(batch: OpenBatch): void {
    this.batch = batch;
    this.end = PACKETS_AT;
    if (this.table.length < INDEX_ENTRY.size * batch.maxEvents)
      this.table = new Uint32Array(INDEX_ENTRY.size * batch.maxEvents);
    this.append(this.carried.subarray(0, this.carriedWords), this.carriedArrivalMs);
  }

  accept({ bytes, arrivalMs }: Packet): void {
    this.append(new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length >>> 2), arrivalMs);
  }

  close(): BatchShape {
    const { words, events } = this.batch;
    const { table, end } = this;
    words.fill(0, 0, PACKETS_AT);
    words[HEADER.eventCount] = events;
    words[HEADER.segmentCount] = 1;
    words[HEADER.size + SEGMENT.entries] = end;
    for (let row = 0; row < INDEX_ENTRY.size * events; row += INDEX_ENTRY.size) {
      const fragment = table[row + INDEX_ENTRY.fragment];
      const hitsAt = fragment & FRAGMENT.distanceMask;
      words[end + row + INDEX_ENTRY.timestamp] = table[row + INDEX_ENTRY.timestamp];
      words[end + row + INDEX_ENTRY.fragment] = (fragment ^ hitsAt) | (end + row - hitsAt);
    }
    return { inputWords: end + INDEX_ENTRY.size * events, ...workingWords(events, this.detailedEvents) };
  }

  accounts(): StageAccount[] {
    return [];
  }

  private append(words: Uint32Array, arrivalMs: number): void {
    const { batch, table } = this;
    let [at, event] = [0, batch.events];
    for (; at < words.length && event < batch.maxEvents; event++) {
      const row = INDEX_ENTRY.size * event;
      table[row + INDEX_ENTRY.timestamp] = words[at + PACKED_EVENT.timestamp];
      const [hits, hasPositions] = [words[at + PACKED_EVENT.hitCount], words[at + PACKED_EVENT.hasPositions]];
      at += PACKED_EVENT.size;
      table[row + INDEX_ENTRY.fragment] = fragmentWord(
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
