import { QuietClock } from '../../runtime/quiet-clock.js';
import { Fifo } from '../../runtime/fifo.js';
import {
  AFTER_DROP,
  BLOCK_BYTES,
  ENTRY,
  type LinkRings,
  packetWords,
  QUEUE,
  QUEUE_ENTRIES,
  quotaBlocks,
  READER,
  type Reader,
  RECORD,
  SHARED,
} from './link-rings.js';

export const RECORD_HEADER_BYTES = 4 * RECORD.size;

/** Where among the rings' doubles the record at this byte has its time of arrival. */
export const arrivalAt = (at: number): number => (at >> 3) + RECORD.arrivalMs / 2;

/** Of a packet with an index of this many words. A multiple of eight. */
export const recordBytes = (lengthBytes: number, indexWords: number): number =>
  4 * (RECORD.size + packetWords(lengthBytes) + indexWords + (indexWords & 1));

/** The writer's end of one reader's queue, with the blocks that this reader holds. */
class OutgoingQueue {
  isOpen = true;
  readonly at: number;
  /** By block: whether it is in `held`. */
  readonly holds: Uint8Array;
  private readonly entriesAt: number;
  private readonly quotaBytes: number;
  private readonly held = new Fifo<number>();
  /** By block: the packets written when it got its last. */
  private readonly lastPackets: Int32Array;
  private written = 0;
  private bytesSoFar = 0;
  private blocksSoFar = 0;
  private afterDrop = 0;

  constructor(
    private readonly rings: LinkRings,
    link: number,
    reader: Reader,
  ) {
    this.at = rings.queueAt(link, reader);
    this.entriesAt = rings.entriesAt(link, reader);
    this.quotaBytes = rings.quotaBytes(reader);
    this.holds = new Uint8Array(rings.blocks);
    this.lastPackets = new Int32Array(rings.blocks);
    rings.integers[this.entryAt(-1) + ENTRY.bytesSoFar] = 0;
  }

  get fill(): number {
    const released = this.letGo();
    return Math.max(this.heldBytes(released) / this.quotaBytes, (this.held.length - 1) / quotaBlocks(this.quotaBytes));
  }

  /** Forgets the blocks that the reader has done with, and returns how many packets it has released. */
  letGo(): number {
    const { held, lastPackets } = this;
    const released = Atomics.load(this.rings.integers, this.at + QUEUE.released);
    while (held.length > 0 && ((released - lastPackets[held.at(0)]) | 0) >= 0) this.holds[held.shift()!] = 0;
    return released;
  }

  /** False if the reader has no room for the record, which lies in these blocks. */
  add(recordWord: number, bytes: number, firstBlock: number, lastBlock: number): boolean {
    const { integers, doubles } = this.rings;
    const released = this.letGo();
    const newBlocks = lastBlock - firstBlock + 1 - this.holds[firstBlock];
    const hasRoom =
      ((this.written - released) | 0) < QUEUE_ENTRIES - 1 &&
      this.heldBytes(released) + bytes <= this.quotaBytes &&
      this.held.length + newBlocks <= quotaBlocks(this.quotaBytes);
    if (!hasRoom) return this.drop();
    const entry = this.entryAt(this.written);
    integers[entry + ENTRY.recordWord] = recordWord | this.afterDrop;
    integers[entry + ENTRY.bytesSoFar] = this.bytesSoFar = (this.bytesSoFar + bytes) | 0;
    integers[entry + ENTRY.blocksSoFar] = this.blocksSoFar = (this.blocksSoFar + newBlocks) | 0;
    this.afterDrop = 0;
    this.written = (this.written + 1) | 0;
    for (let block = firstBlock; block <= lastBlock; block++) {
      if (this.holds[block] === 0) this.held.push(block);
      this.holds[block] = 1;
      this.lastPackets[block] = this.written;
    }
    doubles[(this.at + QUEUE.stored) >> 1]++;
    Atomics.store(integers, this.at + QUEUE.written, this.written);
    return true;
  }

  drop(): false {
    this.rings.doubles[(this.at + QUEUE.dropped) >> 1]++;
    this.afterDrop = AFTER_DROP;
    return false;
  }

  private entryAt(packet: number): number {
    return this.entriesAt + ENTRY.size * (packet & (QUEUE_ENTRIES - 1));
  }

  private heldBytes(released: number): number {
    return (this.bytesSoFar - this.rings.integers[this.entryAt(released - 1) + ENTRY.bytesSoFar]) | 0;
  }
}

/** Writes one link's packets. It never waits, neither for a reader nor for another link. */
export class LinkWriter {
  /** The byte of the rings' memory where the next record goes. */
  at = 0;
  readonly queues: Record<keyof typeof READER, Pick<OutgoingQueue, 'isOpen' | 'fill'>>;
  private readonly analysis: OutgoingQueue;
  private readonly recording: OutgoingQueue;
  private readonly poolAt: number;
  private readonly clock = new QuietClock();
  private end = 0;

  constructor(
    readonly rings: LinkRings,
    link: number,
  ) {
    this.analysis = new OutgoingQueue(rings, link, READER.analysis);
    this.recording = new OutgoingQueue(rings, link, READER.recording);
    this.queues = { analysis: this.analysis, recording: this.recording };
    this.poolAt = rings.poolAt(link);
  }

  /** Makes room for this many bytes at `at`, and returns all that are free there. Up to a block, there always is room. */
  reserve(bytes: number): number {
    if (this.end - this.at >= bytes) return this.end - this.at;
    const { analysis, recording } = this;
    analysis.letGo();
    recording.letGo();
    const needed = Math.ceil(bytes / BLOCK_BYTES);
    // The first that will do, so that a link whose readers keep up stays in the processor's cache.
    for (let block = 0, free = 0; block < this.rings.blocks; block++) {
      free = analysis.holds[block] | recording.holds[block] ? 0 : free + 1;
      if (free < needed) continue;
      this.end = this.poolAt + (block + 1) * BLOCK_BYTES;
      this.at = this.end - needed * BLOCK_BYTES;
      return this.end - this.at;
    }
    return 0;
  }

  /**
   * Hands the readers a packet that lies in reserved room, `RECORD_HEADER_BYTES` after `at`. False if the recorder has
   * no room for it. Its `RECORD.arrivalMs` must be set: to the kernel's time, or to NaN for the present.
   */
  commit(at: number, lengthBytes: number, indexWords: number, source: number): boolean {
    const { analysis, recording, rings } = this;
    const { integers, doubles } = rings;
    const word = at >> 2;
    const bytes = recordBytes(lengthBytes, indexWords);
    const firstBlock = ((at - this.poolAt) / BLOCK_BYTES) | 0;
    const lastBlock = ((at + bytes - 1 - this.poolAt) / BLOCK_BYTES) | 0;
    integers[word + RECORD.lengthBytes] = lengthBytes;
    integers[word + RECORD.source] = source;
    integers[word + RECORD.indexWords] = indexWords;
    // While this is set, readers know that a packet may come with an earlier ticket or time than those they see.
    Atomics.store(integers, analysis.at + QUEUE.isPublishing, 1);
    this.clock.read();
    const takenMs = this.clock.nowMs;
    const arrivalMs = doubles[(word + RECORD.arrivalMs) >> 1];
    doubles[(word + RECORD.takenMs) >> 1] = takenMs;
    doubles[(word + RECORD.arrivalMs) >> 1] = arrivalMs < takenMs ? arrivalMs : takenMs;
    integers[word + RECORD.ticket] = Atomics.add(integers, SHARED.ticket, 1);
    const isRecorded = !recording.isOpen || recording.add(word, bytes, firstBlock, lastBlock);
    if (analysis.isOpen) analysis.add(word, bytes, firstBlock, lastBlock);
    Atomics.store(integers, analysis.at + QUEUE.isPublishing, 0);
    this.at = at + bytes;
    if (Atomics.load(integers, SHARED.isAsleep) === 1) rings.wake();
    return isRecorded;
  }

  /** Counts a packet for which no room could be reserved. Returns what `commit` would. */
  drop(): boolean {
    if (this.analysis.isOpen) this.analysis.drop();
    return !this.recording.isOpen || this.recording.drop();
  }
}
