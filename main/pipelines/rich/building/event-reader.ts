import { CHANNELS } from '../../../../common/rich-lattice.js';
import { wgslConstants } from '../../../trigger/layout.js';
import { NO_CHANNEL, NO_POSITION_MM } from '../layout.js';
import { EVENT, HEADER } from './event-packet.js';

/** What `shaders/rich/event.wgsl` needs to know. */
export const EVENT_CONSTANTS = wgslConstants('HEADER', HEADER) + wgslConstants('EVENT', EVENT);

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
  private firstHit = 0;
  private hasPositions = false;

  constructor(private readonly positionsMm: Float32Array) {}

  open(input: Uint32Array, event: number): void {
    if (input !== this.words) {
      this.words = input;
      this.reals = new Float32Array(input.buffer, input.byteOffset, input.length);
    }
    const at = input[input[HEADER.eventsAt] + event];
    this.timestamp = input[at + EVENT.timestamp];
    this.level0 = input[at + EVENT.level0];
    this.hitCount = input[at + EVENT.hitCount];
    this.hasPositions = input[at + EVENT.hasPositions] === 1;
    this.firstHit = at + EVENT.size;
  }

  readHit(index: number): void {
    if (this.hasPositions) {
      this.channel = NO_CHANNEL;
      this.xMm = this.reals[this.firstHit + 2 * index];
      this.yMm = this.reals[this.firstHit + 2 * index + 1];
      return;
    }
    const channel = (this.channel = this.words[this.firstHit + index]);
    this.xMm = channel < CHANNELS ? this.positionsMm[2 * channel] : NO_POSITION_MM;
    this.yMm = channel < CHANNELS ? this.positionsMm[2 * channel + 1] : NO_POSITION_MM;
  }
}
