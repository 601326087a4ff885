import { FRAME, HIT } from '../layout.js';
import { allocateWords } from './memory.js';

/** Consecutive frames on their way into batches, as plain data. `firstHit` and `gap` know only of this list. */
export interface FrameList {
  hits: Uint32Array;
  frames: Uint32Array;
  hitCount: number;
  frameCount: number;
  /** Counts no hit twice where frames overlap. */
  ownHits: number;
}

export function emptyFrameList(): FrameList {
  return { hits: new Uint32Array(0), frames: new Uint32Array(0), hitCount: 0, frameCount: 0, ownHits: 0 };
}

/** Empties the list, and makes room for the frames of so many hits: each owns a hit, and no hit is in more than two. */
export function prepareFrameList(list: FrameList, hits: number, isShared: boolean): void {
  list.hitCount = list.frameCount = list.ownHits = 0;
  const isUsable = !isShared || list.hits.buffer instanceof SharedArrayBuffer;
  if (isUsable && list.frames.length >= FRAME.size * hits) return;
  const capacity = 2 ** Math.ceil(Math.log2(hits + 1));
  list.hits = allocateWords(2 * HIT.size * capacity, isShared);
  list.frames = allocateWords(FRAME.size * capacity, isShared);
}
