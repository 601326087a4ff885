import { allocateWords } from '../../../dataplane/words.js';
import { FRAME, HEADER, HIT } from '../layout.js';

/** Room before a list's own hits and frames, for those that must precede them if its memory is to be a batch. */
export const LEAD_HITS = 1024;
export const LEAD_FRAMES = 64;

/** Consecutive frames on their way into batches, as plain data. The first `gap` knows nothing of earlier lists. */
export interface FrameList {
  /** Laid out like a batch. */
  words: Uint32Array;
  /** Where the first frame record is. */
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

/** Empties the list, and makes room for the frames of so many hits: each owns a hit, and no hit is in more than two. */
export function prepareFrameList(list: FrameList, hits: number, isShared: boolean): void {
  list.hitCount = LEAD_HITS;
  list.frameCount = list.ownHits = 0;
  list.framesAt = framesAfter(LEAD_HITS + 2 * hits);
  const words = list.framesAt + FRAME.size * hits;
  const isUsable = !isShared || list.words.buffer instanceof SharedArrayBuffer;
  if (!isUsable || list.words.length < words) list.words = allocateWords(2 ** Math.ceil(Math.log2(words)), isShared);
}

/** Moves the frames of a finished list up to its hits. */
export function closeUp(list: FrameList): void {
  const framesAt = framesAfter(list.hitCount);
  list.words.copyWithin(framesAt, list.framesAt, list.framesAt + FRAME.size * list.frameCount);
  list.framesAt = framesAt;
}
