import type { StageAccount } from '../../../common/trigger.js';
import type { Packet } from '../../trigger/packet-source.js';
import type { BatchShape, EventBuilder, OpenBatch } from '../../trigger/pipeline.js';
import { EVENT, HEADER } from './layout.js';

/** What one UDP datagram can hold. */
export const MAX_PACKET_WORDS = 16_376;
const BATCH_HIT_WORDS = 2 ** 20;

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
  return HEADER.size + BATCH_HIT_WORDS + MAX_PACKET_WORDS + EVENT.size * maxEvents;
}

/** Copies packets into the batch as they are, and indexes the events in them. */
export class AdcEventBuilder implements EventBuilder {
  private batch!: OpenBatch;
  private events = new Uint32Array(0);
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
    if (this.events.length === 0) this.events = new Uint32Array(EVENT.size * batch.maxEvents);
    this.append(this.carried.subarray(0, this.carriedWords), this.carriedArrivalMs);
  }

  accept({ bytes, arrivalMs }: Packet): void {
    this.packetCount++;
    const words = new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length >>> 2);
    let at = 0;
    while (at + 1 < words.length) at += 2 + words[at + 1];
    if (4 * at === bytes.length && at <= MAX_PACKET_WORDS) this.append(words, arrivalMs);
    else this.malformedCount++;
  }

  close(): BatchShape {
    const { words, events } = this.batch;
    words[HEADER.eventCount] = events;
    words[HEADER.eventsAt] = this.end;
    words.set(this.events.subarray(0, EVENT.size * events), this.end);
    return { inputWords: this.end + EVENT.size * events, scratchWords: 0, resultWords: events };
  }

  accounts(): StageAccount[] {
    const [received, malformed] = [this.packetCount, this.malformedCount];
    return [
      { stage: 'decoder', unit: 'packets', received, passed: received - malformed, waiting: 0, dropped: { malformed } },
    ];
  }

  private append(words: Uint32Array, arrivalMs: number): void {
    const { batch, events } = this;
    let [at, event] = [0, batch.events];
    for (; at < words.length && event < batch.maxEvents; event++) {
      events[EVENT.size * event + EVENT.id] = words[at];
      events[EVENT.size * event + EVENT.firstHit] = this.end + at + 2;
      events[EVENT.size * event + EVENT.hitCount] = words[at + 1];
      at += 2 + words[at + 1];
    }
    batch.words.set(words.subarray(0, at), this.end);
    batch.addEvents(event - batch.events, arrivalMs);
    this.end += at;
    this.carried.set(words.subarray(at));
    this.carriedWords = words.length - at;
    this.carriedArrivalMs = arrivalMs;
  }
}
