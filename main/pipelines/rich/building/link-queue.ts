import { FRAGMENT } from './batch-layout.js';

export const QUEUE_WORDS = 2 ** 19;
/** What one UDP datagram can hold. */
export const MAX_DATAGRAM_WORDS = 2 ** 14;
/** No fragment is shorter than two words. */
const MAX_FRAGMENTS = (QUEUE_WORDS + MAX_DATAGRAM_WORDS) / 2;

/** One link's packets and an index of their fragments, from the start of the open batch on. */
export class LinkQueue {
  readonly words = new Uint32Array(QUEUE_WORDS + MAX_DATAGRAM_WORDS);
  readonly bytes = new Uint8Array(this.words.buffer);
  /** In clock ticks, rising through wraps and spills; Infinity after the last. */
  readonly times = new Float64Array(MAX_FRAGMENTS + 1).fill(Infinity, 0, 1);
  readonly timestamps = new Uint32Array(MAX_FRAGMENTS);
  readonly level0 = new Uint16Array(MAX_FRAGMENTS);
  readonly fragments = new Uint32Array(MAX_FRAGMENTS);
  readonly arrivalsMs = new Float64Array(MAX_FRAGMENTS);
  /** Fragments before `head` are in the open batch; those up to `tail` wait. */
  head = 0;
  tail = 0;
  wordEnd = 0;
  /** Of the last fragment received, whether or not it came in time. */
  lastTime = -Infinity;

  /** Where the words that the open batch needs end. */
  get mergedWords(): number {
    return this.head < this.tail ? this.fragments[this.head] & FRAGMENT.offsetMask : this.wordEnd;
  }

  /** Keeps the packet that has been copied to `wordEnd`, with the fragments indexed from `tail` up to `end`. */
  commit(wordCount: number, end: number, arrivalMs: number): void {
    this.arrivalsMs.fill(arrivalMs, this.tail, end);
    if (end > this.tail) this.wordEnd += wordCount;
    this.times[(this.tail = end)] = Infinity;
  }

  /** The time of the last fragment that has waited since `arrivalMs` or longer. */
  lastTimeBy(arrivalMs: number): number {
    let at = this.head;
    while (at < this.tail && this.arrivalsMs[at] <= arrivalMs) at++;
    return at > this.head ? this.times[at - 1] : -Infinity;
  }

  /** Moves what the batch needs into it, and what waits to the front. Returns the words written. */
  moveMergedTo(batch: Uint32Array, at: number): number {
    const { head, tail, mergedWords, fragments } = this;
    batch.set(this.words.subarray(0, mergedWords), at);
    this.words.copyWithin(0, mergedWords, this.wordEnd);
    for (let waiting = head; waiting < tail; waiting++) fragments[waiting - head] = fragments[waiting] - mergedWords;
    this.times.copyWithin(0, head, tail + 1);
    this.timestamps.copyWithin(0, head, tail);
    this.level0.copyWithin(0, head, tail);
    this.arrivalsMs.copyWithin(0, head, tail);
    this.head = 0;
    this.tail = tail - head;
    this.wordEnd -= mergedWords;
    return mergedWords;
  }
}
