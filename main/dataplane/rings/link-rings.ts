import { preferHugePages } from '../../runtime/allocator.js';
import { record } from '../layout.js';

/** The two that read each link's packets, at their own pace. */
export const READER = { analysis: 0, recording: 1 } as const;
export type Reader = (typeof READER)[keyof typeof READER];

/** Packets are stored in blocks, and a block is used again once neither reader needs it. */
export const BLOCK_BYTES = 2 ** 18;
/** A reader's queue lists its packets. It has room for this many, a power of two. */
export const QUEUE_ENTRIES = 2 ** 18;

/** Words that different threads write lie a cache line apart. */
const LINE_WORDS = 16;
const PAGE_BYTES = 4096;

/** Of all links. A ticket is a packet's place in the order of merging. */
export const SHARED = { links: 0, quotaBytes: 1, isClosed: 3, ticket: LINE_WORDS, isAsleep: 32, wakeUps: 33, size: 48 };
/** Of one link's queue for one reader. Counts wrap at 2^32; `stored`, `dropped` and `read` are float64, and do not. */
export const QUEUE = { written: 0, isPublishing: 1, stored: 2, dropped: 4, released: LINE_WORDS, read: 32, size: 48 };
/** In a queue: where a packet's record lies, and the bytes and blocks of all records up to and with it. */
export const ENTRY = record('recordWord', 'bytesSoFar', 'blocksSoFar');
/** In `recordWord`, which is even, of the first packet that a reader gets after a drop. */
export const AFTER_DROP = 1;
/** Before each packet; its index, if it has one, follows it. The times are float64. */
export const RECORD = { lengthBytes: 0, source: 1, ticket: 2, indexWords: 3, takenMs: 4, arrivalMs: 6, size: 8 };

/** Words of a packet, which is padded so that its index begins on eight bytes. */
export const packetWords = (lengthBytes: number): number => ((lengthBytes + 7) >> 3) << 1;

export interface RingSizes {
  /** How much of a link's data may wait for each reader. */
  analysisBytes: number;
  recordingBytes: number;
}

/** A quota begins and ends within a block. */
export const quotaBlocks = (quotaBytes: number): number => Math.ceil(quotaBytes / BLOCK_BYTES) + 1;

const controlWords = (links: number): number => SHARED.size + 2 * links * QUEUE.size;
const poolBlocks = (sizes: RingSizes): number =>
  quotaBlocks(sizes.analysisBytes) + quotaBlocks(sizes.recordingBytes) + 1;
const poolsAt = (links: number): number => controlWords(links) + 2 * links * QUEUE_ENTRIES * ENTRY.size;

/**
 * A ring for each link, all in one piece of shared memory. A packet is written there once, and the recorder, the event
 * builder and the GPU read it where it lies. Each reader has a quota of its own: one that falls behind loses packets,
 * and takes no room from the other. `LinkWriter` and `MergingReader` are the two ends.
 */
export class LinkRings {
  readonly links: number;
  readonly blocks: number;
  readonly integers: Int32Array;
  readonly doubles: Float64Array;
  readonly bytes: Uint8Array;

  static allocate(links: number, sizes: RingSizes): LinkRings {
    const memory = new SharedArrayBuffer(4 * poolsAt(links) + links * poolBlocks(sizes) * BLOCK_BYTES);
    new Int32Array(memory).set([links, sizes.analysisBytes, sizes.recordingBytes], SHARED.links);
    return new LinkRings(memory);
  }

  /** Opens rings whose `memory` came from another thread. */
  constructor(readonly memory: SharedArrayBuffer) {
    this.integers = new Int32Array(memory);
    this.doubles = new Float64Array(memory);
    this.bytes = new Uint8Array(memory);
    this.links = this.integers[SHARED.links];
    const [analysisBytes, recordingBytes] = [READER.analysis, READER.recording].map((it) => this.quotaBytes(it));
    this.blocks = poolBlocks({ analysisBytes, recordingBytes });
  }

  quotaBytes(reader: Reader): number {
    return this.integers[SHARED.quotaBytes + reader];
  }

  /** The word where its `QUEUE` begins. */
  queueAt(link: number, reader: Reader): number {
    return SHARED.size + (2 * link + reader) * QUEUE.size;
  }

  /** The word where the queue's first `ENTRY` begins. */
  entriesAt(link: number, reader: Reader): number {
    return controlWords(this.links) + (2 * link + reader) * QUEUE_ENTRIES * ENTRY.size;
  }

  /** The byte where the link's first block begins. */
  poolAt(link: number): number {
    return 4 * poolsAt(this.links) + link * this.blocks * BLOCK_BYTES;
  }

  /** Takes the pages now, so that memory does not creep up, or run out, when a reader first falls behind. */
  takeMemory(): void {
    preferHugePages(this.memory);
    for (let at = 4 * controlWords(this.links); at < this.bytes.length; at += PAGE_BYTES) this.bytes[at] = 0;
  }

  /** The writers have no more packets. */
  close(): void {
    Atomics.store(this.integers, SHARED.isClosed, 1);
    this.wake();
  }

  /** Empties the rings for another use, for which all ends open them anew. None may be at work. */
  reset(): void {
    this.integers.fill(0, SHARED.isClosed, controlWords(this.links));
  }

  wake(): void {
    Atomics.add(this.integers, SHARED.wakeUps, 1);
    Atomics.notify(this.integers, SHARED.wakeUps);
  }
}
