import type { ChipSettings } from './chip-settings.js';

/** Counts one chip's events where there are no trigger words, by its data headers, with the same result as pyBAR. */
export class HeaderEvents {
  /** The present one, from 0. */
  event = 0;
  private headers = 0;
  private firstHeader = 0;
  /** A header's lowest bits count bunch crossings, and those above them, up to bit 14, triggers. */
  private readonly crossingMask: number;

  constructor(private readonly settings: ChipSettings) {
    this.crossingMask = settings.isFei4b ? 0x3ff : 0xff;
  }

  get count(): number {
    return this.event + Math.sign(this.headers);
  }

  addHeader(word: number): void {
    const { headers, firstHeader, crossingMask } = this;
    const isInStep = ((firstHeader + headers - word) & crossingMask) === 0;
    const isOfSameTrigger = ((firstHeader ^ word) & 0x7fff & ~crossingMask) === 0;
    // Either alone is no new event: the crossing counter sometimes jumps, and a self-trigger counts every crossing.
    if (headers >= this.settings.window || (headers > 0 && !isInStep && !isOfSameTrigger)) {
      this.event++;
      this.headers = 0;
    }
    if (this.headers++ === 0) this.firstHeader = word;
  }
}
