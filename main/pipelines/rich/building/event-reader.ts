import { CHANNELS } from '../../../../common/rich/rich-lattice.js';
import { wgslConstants } from '../../../dataplane/layout.js';
import { ENCODING, FRAGMENT, hitsOfFragment, INDEX_ENTRY } from '../../../formats/na62/fragment-index.js';
import { NO_CHANNEL, NO_POSITION_MM } from '../layout.js';
import { HEADER, MAX_LINKS, SEGMENT } from './batch-layout.js';

/** What `shaders/rich/event.wgsl` needs to know. */
export const EVENT_CONSTANTS = Object.entries({ HEADER, SEGMENT, INDEX_ENTRY, FRAGMENT, ENCODING })
  .map(([name, values]) => wgslConstants(name, values))
  .join('');

export function eventCount(input: Uint32Array): number {
  return input[HEADER.eventCount];
}

/** Where the record of the event's segment begins. */
function segmentOf(input: Uint32Array, event: number): number {
  let [low, high] = [0, input[HEADER.segmentCount]];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (input[HEADER.size + SEGMENT.size * middle + SEGMENT.firstEvent] <= event) low = middle;
    else high = middle;
  }
  return HEADER.size + SEGMENT.size * low;
}

/** The CPU kernels' only way to a batch's hits; the twin of `shaders/rich/event.wgsl`. */
export class EventReader {
  /** Of the open event. */
  timestamp = 0;
  level0 = 0;
  hitCount = 0;
  /** Of the hit last read. An unmapped channel has `NO_POSITION_MM`. */
  channel = 0;
  xMm = 0;
  yMm = 0;
  private words: Uint32Array = new Uint32Array(0);
  private reals: Float32Array = new Float32Array(0);
  /** By link. */
  private readonly fragments = new Uint32Array(MAX_LINKS);
  private readonly hitsAt = new Uint32Array(MAX_LINKS);

  constructor(private readonly positionsMm: Float32Array) {}

  open(input: Uint32Array, event: number): void {
    if (input !== this.words) {
      this.words = input;
      this.reals = new Float32Array(input.buffer, input.byteOffset, input.length);
    }
    const segmentAt = segmentOf(input, event);
    const offset = INDEX_ENTRY.size * (event - input[segmentAt + SEGMENT.firstEvent]);
    this.hitCount = this.level0 = 0;
    for (let link = 0; link < MAX_LINKS; link++) {
      const entries = input[segmentAt + SEGMENT.entries + link];
      const fragment = (this.fragments[link] = entries === 0 ? 0 : input[entries + offset + INDEX_ENTRY.fragment]);
      if (entries === 0) continue;
      const hitsAt = (this.hitsAt[link] = entries + offset - (fragment & FRAGMENT.distanceMask));
      this.timestamp = input[entries + offset + INDEX_ENTRY.timestamp];
      this.hitCount += hitsOfFragment(fragment);
      if (fragment >>> FRAGMENT.encodingShift !== ENCODING.merged) this.level0 |= input[hitsAt - 1] >>> 16;
    }
  }

  readHit(index: number): void {
    const { words, fragments } = this;
    let link = 0;
    while (index >= hitsOfFragment(fragments[link])) index -= hitsOfFragment(fragments[link++]);
    const first = this.hitsAt[link];
    const encoding = fragments[link] >>> FRAGMENT.encodingShift;
    if (encoding === ENCODING.position) {
      this.channel = NO_CHANNEL;
      this.xMm = this.reals[first + 2 * index];
      this.yMm = this.reals[first + 2 * index + 1];
      return;
    }
    const channel = (this.channel =
      encoding !== ENCODING.upperHalf
        ? (words[first + (index >> 1)] >>> (16 * (index & 1))) & 0xffff
        : words[first + index] >>> 16);
    this.xMm = channel < CHANNELS ? this.positionsMm[2 * channel] : NO_POSITION_MM;
    this.yMm = channel < CHANNELS ? this.positionsMm[2 * channel + 1] : NO_POSITION_MM;
  }
}
