import type { OpenBatch } from '../../../dataplane/pipeline.js';
import { copyWords } from '../../../dataplane/words.js';
import * as layout from '../layout.js';
import type { TelescopeModel } from '../model.js';
import { type FrameList, LEAD_FRAMES, LEAD_HITS } from './frame-list.js';

// The compiler folds a module's own constants into code, but looks imported ones up on every use.
const { HEADER, HIT, FRAME, FRAME_KIND, MAX_GAP, frameKind, frameStartTicks } = layout;

/** A batch closes once it has this many hits of its own. */
const BATCH_HITS = 2 ** 19;
/** Frames start at least a cell apart, and kernels look back eleven. */
const MAX_CONTEXT_FRAMES = 14;

export function maxInputWords(model: TelescopeModel, maxEvents: number): number {
  const hits = BATCH_HITS + (MAX_CONTEXT_FRAMES + 1) * model.setup.settings.showerHits;
  return HEADER.size + HIT.size * (hits + LEAD_HITS) + FRAME.size * (maxEvents + MAX_CONTEXT_FRAMES + LEAD_FRAMES);
}

/** Copies frames into batches, and starts each batch with the frames that its first ones look back on. */
export class BatchWriter {
  hitCount = 0;
  frameCount = 0;
  /** The list in whose memory the batch lies, if it is not in its own. */
  host: FrameList | undefined;
  private isEnded = false;
  private batch!: OpenBatch;
  private frames = new Uint32Array(0);
  private contextFrames = 0;
  private contextHitCount = 0;
  private contextHits = new Uint32Array(0);
  private lastStartTicks = -Infinity;

  constructor(private readonly lookBackTicks: number) {}

  get isFull(): boolean {
    return (
      this.isEnded || this.batch.events >= this.batch.maxEvents || this.hitCount - this.contextHitCount >= BATCH_HITS
    );
  }

  open(batch: OpenBatch): void {
    this.batch = batch;
    this.host = undefined;
    this.isEnded = false;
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

  /** Copies as many of the list's frames from `first` on as fit, and returns their number for the caller to declare. */
  write(list: FrameList, first: number): number {
    const { frames, batch } = this;
    const { words, framesAt } = list;
    const hitOf = (frame: number): number =>
      frame < list.frameCount ? words[framesAt + FRAME.size * frame + FRAME.firstHit] : list.hitCount;
    const firstHit = hitOf(first);
    const hitsWanted = BATCH_HITS - (this.hitCount - this.contextHitCount);
    let end = Math.min(list.frameCount, first + batch.maxEvents - batch.events);
    while (hitOf(end - 1) - firstHit >= hitsWanted) end--;
    const hits = hitOf(end) - firstHit;
    const [from, to] = [FRAME.size * this.frameCount, FRAME.size * (this.frameCount + end - first)];
    copyWords(
      words,
      HEADER.size + HIT.size * firstHit,
      batch.words,
      HEADER.size + HIT.size * this.hitCount,
      HIT.size * hits,
    );
    copyWords(words, framesAt + FRAME.size * first, frames, from, to - from);
    const hitShift = this.hitCount - firstHit;
    for (let at = from + FRAME.firstHit; at < to; at += FRAME.size) frames[at] = (frames[at] + hitShift) | 0;
    this.linkGaps(frames, from, to);
    this.frameCount += end - first;
    this.hitCount += hits;
    return end - first;
  }

  /**
   * Like `write`, but copies the little that the batch holds to the front of the list, and ends the batch there.
   * If it holds too much it ends as it is, so that the next one can.
   */
  moveInto(list: FrameList): number {
    const { batch } = this;
    const hasRoom = this.hitCount <= LEAD_HITS && this.frameCount <= LEAD_FRAMES;
    if (list.hitCount > BATCH_HITS || batch.events + list.frameCount > batch.maxEvents) return this.write(list, 0);
    if (!hasRoom && batch.events === 0) return this.write(list, 0);
    this.isEnded = true;
    if (!hasRoom) return 0;
    const frameWords = FRAME.size * this.frameCount;
    copyWords(batch.words, HEADER.size, list.words, HEADER.size, HIT.size * this.hitCount);
    copyWords(this.frames, 0, list.words, list.framesAt - frameWords, frameWords);
    this.linkGaps(list.words, list.framesAt, list.framesAt + FRAME.size * list.frameCount);
    this.host = list;
    this.frameCount += list.frameCount;
    this.hitCount = list.hitCount;
    return list.frameCount;
  }

  /** Returns the batch's length in words. */
  close(): number {
    const { host } = this;
    const { words } = host ?? this.batch;
    const frameWords = FRAME.size * this.frameCount;
    const framesAt = host
      ? host.framesAt + FRAME.size * host.frameCount - frameWords
      : HEADER.size + HIT.size * this.hitCount;
    words[HEADER.frameCount] = this.frameCount;
    words[HEADER.contextFrames] = this.contextFrames;
    words[HEADER.hitCount] = this.hitCount;
    words[HEADER.framesAt] = framesAt;
    if (!host) words.set(this.frames.subarray(0, frameWords), framesAt);
    this.keepContext(words, words.subarray(framesAt));
    return framesAt + frameWords;
  }

  /** Makes the frame records between these two words follow on from those before. */
  private linkGaps(frames: Uint32Array, from: number, to: number): void {
    let [first, last] = [from, to - FRAME.size];
    while (first <= last && frameKind(frames, first) !== FRAME_KIND.normal) first += FRAME.size;
    if (first > last) return;
    while (frameKind(frames, last) !== FRAME_KIND.normal) last -= FRAME.size;
    frames[first + FRAME.gap] = Math.min(MAX_GAP, frameStartTicks(frames, first) - this.lastStartTicks);
    this.lastStartTicks = frameStartTicks(frames, last);
  }

  private keepContext(words: Uint32Array, frames: Uint32Array): void {
    const kept: number[] = [];
    for (let at = FRAME.size * (this.frameCount - 1); at >= 0 && kept.length < MAX_CONTEXT_FRAMES; at -= FRAME.size) {
      if (frameKind(frames, at) !== FRAME_KIND.normal) continue;
      if (this.lastStartTicks - frameStartTicks(frames, at) - frames[at + FRAME.ownEnd] >= this.lookBackTicks) break;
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
      this.frames.set(frames.subarray(at, at + FRAME.size), FRAME.size * index);
      this.frames[FRAME.size * index + FRAME.firstHit] = this.contextHitCount;
      this.contextHitCount += hitCount;
    });
  }
}
