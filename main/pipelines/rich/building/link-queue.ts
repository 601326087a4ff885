import { FRAGMENT } from './batch-layout.js';

export const QUEUE_WORDS = 2 ** 19;
/** What one UDP datagram can hold. */
export const MAX_DATAGRAM_WORDS = 2 ** 14;
/** No fragment is shorter than two words. */
const MAX_FRAGMENTS = (QUEUE_WORDS + MAX_DATAGRAM_WORDS) / 2;

/** A packet whose fragments wait. Times are clock ticks that keep rising through wraps and spills. */
export interface WaitingPacket {
  /** The index after its last fragment. */
  end: number;
  lastTime: number;
  arrivalMs: number;
}

/** One link's packets and an index of their fragments, from the start of the open batch on. */
export class LinkQueue {
  readonly words = new Int32Array(QUEUE_WORDS + MAX_DATAGRAM_WORDS);
  readonly bytes = new Uint8Array(this.words.buffer);
  /** Signed, so that they stay small integers to the compiler. */
  readonly timestamps = new Int32Array(MAX_FRAGMENTS);
  readonly fragments = new Int32Array(MAX_FRAGMENTS);
  readonly waiting: WaitingPacket[] = [];
  /** Fragments before `head` are in the open batch; those up to `tail` wait. */
  head = 0;
  tail = 0;
  /** Always even: a copy out of shared memory is seven times slower if it does not start on 8 bytes. */
  wordEnd = 0;
  /** Of the last fragment received, whether or not it came in time. */
  lastTime = -Infinity;

  /** Where the words that the open batch needs end, and those of the waiting fragments begin. */
  get mergedWords(): number {
    return this.head < this.tail ? (this.fragments[this.head] & FRAGMENT.offsetMask) - 1 : this.wordEnd;
  }

  /** Of the first waiting fragment. */
  get headTime(): number {
    if (this.head === this.tail) return Infinity;
    const { end, lastTime } = this.waiting[0];
    return lastTime - ((this.timestamps[end - 1] - this.timestamps[this.head]) | 0);
  }

  /** Keeps the packet that has been copied to `wordEnd`, with the fragments indexed from `tail` on. */
  commit(wordCount: number, packet: WaitingPacket): void {
    if (packet.end === this.tail) return;
    this.wordEnd = (this.wordEnd + wordCount + 1) & ~1;
    this.tail = packet.end;
    this.waiting.push(packet);
  }

  /** No further than the end of the first waiting packet. */
  advance(fragments: number): void {
    this.head += fragments;
    if (this.head === this.waiting[0].end) this.waiting.shift();
  }

  /** The time of the last fragment that has waited since `arrivalMs` or longer. */
  lastTimeBy(arrivalMs: number): number {
    const { waiting } = this;
    let count = 0;
    while (count < waiting.length && waiting[count].arrivalMs <= arrivalMs) count++;
    return count > 0 ? waiting[count - 1].lastTime : -Infinity;
  }

  /** Moves what the batch needs into it, and what waits to the front. Returns the words written. */
  moveMergedTo(batch: Uint32Array, at: number): number {
    const { head, tail, mergedWords, fragments } = this;
    batch.set(new Uint32Array(this.words.buffer, 0, mergedWords), at);
    const freed = mergedWords & ~1;
    this.words.copyWithin(0, freed, this.wordEnd);
    for (let fragment = head; fragment < tail; fragment++) fragments[fragment - head] = fragments[fragment] - freed;
    this.timestamps.copyWithin(0, head, tail);
    for (const packet of this.waiting) packet.end -= head;
    this.head = 0;
    this.tail = tail - head;
    this.wordEnd -= freed;
    return mergedWords;
  }
}
