import type { OpenBatch } from '../../../trigger/pipeline.js';
import * as layout from '../layout.js';
import type { TelescopeModel } from '../model.js';
import type { TimedHits } from './timed-hits.js';

// The compiler folds a module's own constants into code, but looks imported ones up on every use.
const { HEADER, HIT, FRAME, FRAME_KIND, MAX_GAP, frameStartTicks } = layout;
const { size: HIT_WORDS, time: HIT_TIME, pixel: HIT_PIXEL, tag: HIT_TAG } = HIT;
const HEADER_WORDS = HEADER.size;

/** A batch closes once it has this many hits of its own. */
const BATCH_HITS = 2 ** 18;
/** Frames start at least a cell apart, and kernels look back eleven. */
const MAX_CONTEXT_FRAMES = 14;

/** The next frame to write. One object is reused, since doubles passed as arguments would be boxed. */
export class FrameCut {
  /** Indices into the sorted hits. */
  first = 0;
  end = 0;
  startTicks = NaN;
  /** From the start. */
  ownStartTicks = 0;
  ownEndTicks = 0;
  kind = FRAME_KIND.normal;
  arrivalMs = NaN;
}

export function maxInputWords(model: TelescopeModel, maxEvents: number): number {
  const hits = BATCH_HITS + (MAX_CONTEXT_FRAMES + 1) * model.setup.settings.showerHits;
  return HEADER.size + HIT.size * hits + FRAME.size * (maxEvents + MAX_CONTEXT_FRAMES);
}

/** Writes frames into batches, and starts each batch with the frames that its first ones look back on. */
export class BatchWriter {
  hitCount = 0;
  frameCount = 0;
  private batch!: OpenBatch;
  private frames = new Uint32Array(0);
  private contextFrames = 0;
  private contextHitCount = 0;
  private contextHits = new Uint32Array(0);
  private lastStartTicks = -Infinity;

  constructor(private readonly lookBackTicks: number) {}

  get isFull(): boolean {
    return this.batch.events === this.batch.maxEvents || this.hitCount - this.contextHitCount >= BATCH_HITS;
  }

  open(batch: OpenBatch): void {
    this.batch = batch;
    const frameWords = FRAME.size * (batch.maxEvents + MAX_CONTEXT_FRAMES);
    if (this.frames.length < frameWords) {
      const context = this.frames;
      this.frames = new Uint32Array(frameWords);
      this.frames.set(context);
    }
    batch.words.set(this.contextHits.subarray(0, HIT.size * this.contextHitCount), HEADER.size);
    this.hitCount = this.contextHitCount;
    this.frameCount = this.contextFrames;
  }

  write({ words: hits }: TimedHits, cut: FrameCut): void {
    const { frames, batch } = this;
    const { words } = batch;
    const { first, end, startTicks, kind } = cut;
    const startLow = startTicks | 0;
    // Wrapping arithmetic spares the compiler its overflow checks.
    const stop = Math.imul(HIT_WORDS, end);
    let to = (HEADER_WORDS + Math.imul(HIT_WORDS, this.hitCount)) | 0;
    for (let from = Math.imul(HIT_WORDS, first); from < stop; from = (from + HIT_WORDS) | 0) {
      words[(to + HIT_TIME) | 0] = (hits[(from + HIT_TIME) | 0] - startLow) | 0;
      words[(to + HIT_PIXEL) | 0] = hits[(from + HIT_PIXEL) | 0];
      words[(to + HIT_TAG) | 0] = hits[(from + HIT_TAG) | 0];
      to = (to + HIT_WORDS) | 0;
    }
    const at = FRAME.size * this.frameCount++;
    const gapTicks = startTicks - this.lastStartTicks;
    frames[at + FRAME.firstHit] = this.hitCount;
    frames[at + FRAME.hitCount] = end - first;
    frames[at + FRAME.gap] = gapTicks < MAX_GAP ? gapTicks : MAX_GAP;
    frames[at + FRAME.ownStart] = cut.ownStartTicks;
    frames[at + FRAME.ownEnd] = cut.ownEndTicks;
    frames[at + FRAME.kind] = kind;
    frames[at + FRAME.startLow] = startLow;
    frames[at + FRAME.startHigh] = Math.floor(startTicks * 2 ** -32);
    // Looking back passes over showers, whose pieces do not start in order with overlapping frames.
    if (kind === FRAME_KIND.normal) this.lastStartTicks = startTicks;
    else frames[at + FRAME.gap] = 0;
    this.hitCount += end - first;
    batch.addEvents(1, cut.arrivalMs);
  }

  /** Returns the batch's length in words. */
  close(): number {
    const { words } = this.batch;
    const framesAt = HEADER.size + HIT.size * this.hitCount;
    words[HEADER.frameCount] = this.frameCount;
    words[HEADER.contextFrames] = this.contextFrames;
    words[HEADER.hitCount] = this.hitCount;
    words[HEADER.framesAt] = framesAt;
    words.set(this.frames.subarray(0, FRAME.size * this.frameCount), framesAt);
    this.keepContext(words);
    return framesAt + FRAME.size * this.frameCount;
  }

  private keepContext(words: Uint32Array): void {
    const { frames } = this;
    const kept: number[] = [];
    for (let at = FRAME.size * (this.frameCount - 1); at >= 0 && kept.length < MAX_CONTEXT_FRAMES; at -= FRAME.size) {
      if (frames[at + FRAME.kind] !== FRAME_KIND.normal) continue;
      if (frameStartTicks(frames, at) + frames[at + FRAME.ownEnd] <= this.lastStartTicks - this.lookBackTicks) break;
      kept.unshift(at);
    }
    const wordCount = HIT.size * kept.reduce((sum, at) => sum + frames[at + FRAME.hitCount], 0);
    if (this.contextHits.length < wordCount) this.contextHits = new Uint32Array(2 * wordCount);
    this.contextFrames = kept.length;
    this.contextHitCount = 0;
    kept.forEach((at, index) => {
      const from = HEADER.size + HIT.size * frames[at + FRAME.firstHit];
      const hitCount = frames[at + FRAME.hitCount];
      this.contextHits.set(words.subarray(from, from + HIT.size * hitCount), HIT.size * this.contextHitCount);
      frames.copyWithin(FRAME.size * index, at, at + FRAME.size);
      frames[FRAME.size * index + FRAME.firstHit] = this.contextHitCount;
      this.contextHitCount += hitCount;
    });
  }
}
