import type { StageAccount } from '../../../common/trigger/trigger.js';
import { MAX_MODULE_HITS, MAX_VELO_HITS } from '../../../common/velo/velo.js';
import {
  fullestGroup,
  hitCountOf,
  PACKET_WORD,
  packetBytes,
  type PacketFormat,
  packetProblem,
} from '../../formats/velo/packet.js';
import type { Packet } from '../../dataplane/rings/packet-source.js';
import type { BatchShape, EventBuilder, OpenBatch } from '../../dataplane/pipeline.js';
import { AT_BEAM, EVENT, type EventRoom, FITTED, HEADER, TRACK, TRACKS_OFFSET } from './layout.js';

/** An event is a workgroup, and a dispatch has at most 65,535 of them. */
const MAX_BATCH_EVENTS = 32_768;
/** With these, a batch's scratch stays below 512 MiB. */
const MAX_BATCH_HITS = 9_000_000;
const BATCH_HITS_PER_EVENT = 4096;

/** In words: a finder's records then fall within single memory sectors. */
const SCRATCH_ALIGNMENT = 8;

const batchHits = (maxEvents: number): number => Math.min(MAX_BATCH_HITS, BATCH_HITS_PER_EVENT * maxEvents);

export function maxInputWords(format: PacketFormat, maxEvents: number): number {
  const events = Math.min(maxEvents, MAX_BATCH_EVENTS);
  const hitWords = Math.ceil((format.bytesPerHit * (batchHits(events) + MAX_VELO_HITS)) / 4);
  return HEADER.size + hitWords + events * (packetBytes(format, 0) / 4 + 1 + EVENT.size);
}

/** One packet is one event. It is copied as it is, and given room by its size; the host looks at no hit. */
export class VeloEventBuilder implements EventBuilder {
  private batch!: OpenBatch;
  private bytes: Buffer = Buffer.alloc(0);
  private readonly events = new Uint32Array(EVENT.size * MAX_BATCH_EVENTS);
  private end = 0;
  private hits = 0;
  private scratchWords = 0;
  private resultWords = 0;
  private packetCount = 0;
  private malformedCount = 0;

  constructor(
    private readonly format: PacketFormat,
    private readonly room: EventRoom,
    private readonly maxHits: number,
  ) {}

  get isFull(): boolean {
    const { events, maxEvents } = this.batch;
    return events >= Math.min(maxEvents, MAX_BATCH_EVENTS) || this.hits >= batchHits(maxEvents);
  }

  open(batch: OpenBatch): void {
    this.batch = batch;
    this.bytes = Buffer.from(batch.words.buffer, batch.words.byteOffset, batch.words.byteLength);
    this.end = HEADER.size;
    this.hits = this.scratchWords = this.resultWords = 0;
  }

  accept({ bytes, arrivalMs }: Packet): void {
    this.packetCount++;
    if (packetProblem(this.format, bytes) !== undefined) {
      this.malformedCount++;
      return;
    }
    const { events, room } = this;
    const isRefused =
      hitCountOf(this.format, bytes) > this.maxHits || fullestGroup(this.format, bytes) > MAX_MODULE_HITS;
    const hits = isRefused ? 0 : hitCountOf(this.format, bytes);
    const kept = isRefused ? bytes.subarray(0, 4 * PACKET_WORD.groupEnds) : bytes;
    const [tracks, listEntries] = [room.tracks(hits), room.listEntries(hits)];
    const at = EVENT.size * this.batch.events;
    events[at + EVENT.packetAt] = this.end;
    events[at + EVENT.hitCount] = hits;
    events[at + EVENT.isRefused] = Number(isRefused);
    events[at + EVENT.finderAt] = this.scratchWords;
    events[at + EVENT.fittedAt] = this.scratchWords + room.finderWords(hits);
    events[at + EVENT.resultAt] = this.resultWords;
    events[at + EVENT.trackRoom] = tracks;
    events[at + EVENT.listRoom] = listEntries;
    // A plain memcpy, also into shared memory.
    this.bytes.fill(kept, 4 * this.end, 4 * this.end + kept.length);
    this.end += kept.length / 4;
    this.hits += hits;
    const scratchWords = (FITTED.size + AT_BEAM.size) * tracks + listEntries + room.finderWords(hits);
    this.scratchWords += SCRATCH_ALIGNMENT * Math.ceil(scratchWords / SCRATCH_ALIGNMENT);
    this.resultWords += TRACKS_OFFSET + TRACK.size * tracks + Math.ceil(listEntries / 2);
    this.batch.addEvents(1, arrivalMs);
  }

  finishedPackets(): number {
    return this.packetCount;
  }

  close(): BatchShape {
    const { words, events } = this.batch;
    words[HEADER.eventCount] = events;
    words[HEADER.eventsAt] = this.end;
    words.set(this.events.subarray(0, EVENT.size * events), this.end);
    const { scratchWords, resultWords } = this;
    return { inputWords: this.end + EVENT.size * events, scratchWords, resultWords };
  }

  accounts(): StageAccount[] {
    const [received, malformed] = [this.packetCount, this.malformedCount];
    return [
      { stage: 'decoder', unit: 'packets', received, passed: received - malformed, waiting: 0, dropped: { malformed } },
    ];
  }
}
