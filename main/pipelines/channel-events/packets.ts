import type { StageAccount } from '../../../common/trigger/trigger.js';
import type { Packet } from '../../dataplane/rings/packet-source.js';
import type { BatchShape, EventBuilder, OpenBatch } from '../../dataplane/pipeline.js';
import { copyWords } from '../../dataplane/words.js';
import { EVENT, HEADER } from './layout.js';

/** What one UDP datagram can hold. */
export const MAX_PACKET_WORDS = 16_376;
const BATCH_HIT_WORDS = 2 ** 20;
/** The index is written behind the room for packets, where a full batch can leave it. */
const INDEX_AT = HEADER.size + BATCH_HIT_WORDS + MAX_PACKET_WORDS;

export interface AdcEvent {
  id: number;
  hits: { channel: number; adc: number }[];
}

/** A packet is whole events back to back, in little-endian u32 words: id, hit count, then channel << 16 | ADC each. */
export function encodeAdcPacket(events: AdcEvent[]): Uint8Array {
  const words = events.flatMap(({ id, hits }) => [
    id,
    hits.length,
    ...hits.map((hit) => (hit.channel << 16) | hit.adc),
  ]);
  return new Uint8Array(Uint32Array.from(words).buffer);
}

export function maxInputWords(maxEvents: number): number {
  // A packet is indexed whole, also where only some of its events fit.
  return INDEX_AT + maxEvents + MAX_PACKET_WORDS / EVENT.size;
}

/** Copies packets into the batch as they are, and indexes the events in them. */
export class AdcEventBuilder implements EventBuilder {
  private batch!: OpenBatch;
  private starts: Uint32Array = new Uint32Array(0);
  private end = HEADER.size;
  /** The tail of a packet whose events did not all fit in the last batch. */
  private readonly carried = new Uint32Array(MAX_PACKET_WORDS);
  private carriedWords = 0;
  private carriedArrivalMs = 0;
  private packetCount = 0;
  private malformedCount = 0;

  get isFull(): boolean {
    return this.batch.events === this.batch.maxEvents || this.end >= HEADER.size + BATCH_HIT_WORDS;
  }

  open(batch: OpenBatch): void {
    this.batch = batch;
    this.end = HEADER.size;
    this.starts = batch.words.subarray(INDEX_AT);
    this.append(this.carried.subarray(0, this.carriedWords), this.carriedArrivalMs);
  }

  accept({ bytes, arrivalMs }: Packet): void {
    this.packetCount++;
    const words = new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length >>> 2);
    const isSized = bytes.length % 4 === 0 && words.length <= MAX_PACKET_WORDS;
    if (!isSized || !this.append(words, arrivalMs)) this.malformedCount++;
  }

  close(): BatchShape {
    const { words, events } = this.batch;
    words[HEADER.eventCount] = events;
    const eventsAt = INDEX_AT - this.end <= MAX_PACKET_WORDS ? INDEX_AT : this.end;
    words[HEADER.eventsAt] = eventsAt;
    if (eventsAt < INDEX_AT) words.copyWithin(eventsAt, INDEX_AT, INDEX_AT + events);
    return { inputWords: eventsAt + events, scratchWords: 0, resultWords: events };
  }

  accounts(): StageAccount[] {
    const [received, malformed] = [this.packetCount, this.malformedCount];
    return [
      { stage: 'decoder', unit: 'packets', received, passed: received - malformed, waiting: 0, dropped: { malformed } },
    ];
  }

  /** False if the events do not end where the packet does; the batch is then as it was. */
  private append(packet: Uint32Array, arrivalMs: number): boolean {
    const { batch, starts } = this;
    const packetEnd = this.end + packet.length;
    // Copying comes first, so that the walk, whose every step waits for the last, finds its words in the cache.
    copyWords(packet, 0, batch.words, this.end, packet.length);
    const events = indexEvents(packet, this.end, starts, batch.events);
    if (events < 0) return false;
    this.end = events > batch.maxEvents ? starts[batch.maxEvents] : packetEnd;
    this.carriedWords = packetEnd - this.end;
    this.carriedArrivalMs = arrivalMs;
    copyWords(batch.words, this.end, this.carried, 0, this.carriedWords);
    batch.addEvents(Math.min(events, batch.maxEvents) - batch.events, arrivalMs);
    return true;
  }
}

/** Enters the packet's events from `starts[event]` on. Returns the number after the last, or -1 if it is malformed. */
function indexEvents(packet: Uint32Array, packetAt: number, starts: Uint32Array, event: number): number {
  const length = packet.length | 0;
  const { size, hitCount } = EVENT;
  // Going from count to count, with wrapping arithmetic, leaves one load and one addition between two steps.
  const countToStart = (packetAt - hitCount) | 0;
  let countAt = hitCount | 0;
  while (countAt < length) {
    starts[event] = (countAt + countToStart) | 0;
    event = (event + 1) | 0;
    const hits = packet[countAt] | 0;
    if (hits >>> 0 > MAX_PACKET_WORDS) return -1;
    countAt = (((countAt + size) | 0) + hits) | 0;
  }
  return countAt - hitCount === length ? event : -1;
}
