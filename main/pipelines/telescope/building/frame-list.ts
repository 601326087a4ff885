import { allocateWords, copyWords } from '../../../dataplane/words.js';
import { FRAME, HEADER, HIT } from '../layout.js';

/** Room before a list's own hits and frames, for those that must precede them if its memory is to be a batch. */
export const LEAD_HITS = 1024;
export const LEAD_FRAMES = 64;

/** Time slices differ a little in size, and new memory has to be pinned anew. */
const HEADROOM = 1.25;

/** Consecutive frames on their way into batches, as plain data. The first `gap` knows nothing of earlier lists. */
export interface FrameList {
  /** Laid out like a batch. */
  words: Uint32Array;
  /** Where the first frame record is, once the list is finished. */
  framesAt: number;
  /** With the lead. */
  hitCount: number;
  frameCount: number;
  /** Counts no hit twice where frames overlap. */
  ownHits: number;
}

export function emptyFrameList(): FrameList {
  return { words: new Uint32Array(0), framesAt: 0, hitCount: 0, frameCount: 0, ownHits: 0 };
}

/** Even, since shared memory moves quickly only between 8-byte boundaries. */
const framesAfter = (hitCount: number): number =>
  (HEADER.size + HIT.size * hitCount + FRAME.size * LEAD_FRAMES + 1) & ~1;

export function clearFrameList(list: FrameList): void {
  list.hitCount = LEAD_HITS;
  list.frameCount = list.ownHits = 0;
}

/** Keeps the hits that the list has. */
export function makeRoom(list: FrameList, moreHits: number, frames: number, isShared: boolean): void {
  const { words: old, hitCount } = list;
  const words = framesAfter(hitCount + moreHits) + FRAME.size * frames;
  if (old.length >= words && (!isShared || old.buffer instanceof SharedArrayBuffer)) return;
  list.words = allocateWords(Math.ceil(HEADROOM * words), isShared);
  copyWords(old, 0, list.words, 0, Math.min(old.length, HEADER.size + HIT.size * hitCount));
}

/** Puts the list's frame records behind its hits. */
export function finishFrameList(list: FrameList, frames: Uint32Array, isShared: boolean): void {
  makeRoom(list, 0, list.frameCount, isShared);
  list.framesAt = framesAfter(list.hitCount);
  copyWords(frames, 0, list.words, list.framesAt, FRAME.size * list.frameCount);
}
