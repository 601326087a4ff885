import { CHANNELS } from '../../../../common/rich/rich-lattice.js';
import { wgslConstants } from '../../../dataplane/layout.js';
import { NO_CHANNEL, NO_POSITION_MM } from '../layout.js';
import { ENCODING, EVENT, FRAGMENT, HEADER, hitsOfFragment, MAX_LINKS } from './batch-layout.js';

/** What `shaders/rich/event.wgsl` needs to know. */
export const EVENT_CONSTANTS = Object.entries({ HEADER, EVENT, FRAGMENT, ENCODING })
  .map(([name, values]) => wgslConstants(name, values))
  .join('');

export function eventCount(input: Uint32Array): number {
  return input[HEADER.eventCount];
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
  private fragmentsAt = 0;

  constructor(private readonly positionsMm: Float32Array) {}

  open(input: Uint32Array, event: number): void {
    if (input !== this.words) {
      this.words = input;
      this.reals = new Float32Array(input.buffer, input.byteOffset, input.length);
    }
    const at = input[HEADER.eventsAt] + EVENT.size * event;
    this.timestamp = input[at + EVENT.timestamp];
    this.fragmentsAt = at + EVENT.fragments;
    this.hitCount = this.level0 = 0;
    for (let link = 0; link < MAX_LINKS; link++) {
      const fragment = input[this.fragmentsAt + link];
      this.hitCount += hitsOfFragment(fragment);
      if (fragment !== 0)
        this.level0 |= input[input[HEADER.linksAt + link] + (fragment & FRAGMENT.offsetMask) - 1] >>> 16;
    }
  }

  readHit(index: number): void {
    const { words, fragmentsAt } = this;
    let link = 0;
    while (index >= hitsOfFragment(words[fragmentsAt + link])) index -= hitsOfFragment(words[fragmentsAt + link++]);
    const first = words[HEADER.linksAt + link] + (words[fragmentsAt + link] & FRAGMENT.offsetMask);
    const encoding = words[fragmentsAt + link] >>> FRAGMENT.encodingShift;
    if (encoding === ENCODING.position) {
      this.channel = NO_CHANNEL;
      this.xMm = this.reals[first + 2 * index];
      this.yMm = this.reals[first + 2 * index + 1];
      return;
    }
    const channel = (this.channel =
      encoding === ENCODING.packed
        ? (words[first + (index >> 1)] >>> (16 * (index & 1))) & 0xffff
        : words[first + index] >>> 16);
    this.xMm = channel < CHANNELS ? this.positionsMm[2 * channel] : NO_POSITION_MM;
    this.yMm = channel < CHANNELS ? this.positionsMm[2 * channel + 1] : NO_POSITION_MM;
  }
}
