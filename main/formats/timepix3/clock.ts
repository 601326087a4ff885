/** Times are counted in ticks of the 40 MHz clock. */
export const TICK_NS = 25;
export const SECOND_TICKS = 40e6;
/** 26.8 s. */
const PIXEL_PERIOD = 2 ** 30;
const TRIGGER_PERIOD = 2 ** 32;

/** The number nearest to `near` that a counter with this period shows as `count`. */
export const unwrap = (count: number, near: number, period: number): number =>
  count + period * Math.round((near - count) / period);

/** Whether a heartbeat can be the first after a reset of the clock (T0). The limit is that of EUDAQ and Corryvreckan. */
export const followsReset = (heartbeatTicks: number): boolean => heartbeatTicks < 6 * SECOND_TICKS;

/** Puts together the whole 48-bit time, which each chip sends in two words about once a second. */
export class Heartbeats {
  private readonly lowTicks = new Float64Array(256);

  /** Takes the halves of any word. Returns the time if the word completes one, else NaN. */
  read(chip: number, low: number, high: number): number {
    // The byte after the header is zero, except in the garbled words that SPIDR boards sometimes send.
    if (high >>> 16 === 0x4400) this.lowTicks[chip] = (high & 0xffff) * 2 ** 16 + (low >>> 16);
    return high >>> 16 === 0x4500 ? (low >>> 16) * 2 ** 32 + this.lowTicks[chip] : NaN;
  }
}

/** Follows a readout's clock through the wraps of the short times in its words, which may come out of order. */
export class Timepix3Clock {
  hasHeartbeat = false;
  private nowTicks = NaN;
  /** After a first pixel, the time is known no further than its bits go. */
  private knownPeriod = TRIGGER_PERIOD;
  private lastBeats = [0, 0];
  private isDoubting = false;

  /**
   * One heartbeat that goes back is taken as corrupt. With a second, the clock has been reset.
   * One that leaps ahead is known to be corrupt only when the next one has `returned`.
   */
  beat(ticks: number): 'believed' | 'doubted' | 'reset' | 'returned' {
    const wasDoubting = this.isDoubting;
    this.isDoubting = ticks < Math.min(...this.lastBeats) - SECOND_TICKS;
    if (this.isDoubting) return wasDoubting ? 'reset' : 'doubted';
    const hasReturned = ticks < this.lastBeats[1] - PIXEL_PERIOD / 2;
    this.lastBeats = [this.hasHeartbeat ? this.lastBeats[1] : ticks, ticks];
    this.nowTicks = ticks;
    this.knownPeriod = TRIGGER_PERIOD;
    this.hasHeartbeat = true;
    return hasReturned ? 'returned' : 'believed';
  }

  ofPixel(count: number): number {
    if (Number.isNaN(this.nowTicks)) [this.nowTicks, this.knownPeriod] = [count, PIXEL_PERIOD];
    const ticks = unwrap(count, this.nowTicks, PIXEL_PERIOD);
    // Heartbeats count from the reset, and nothing comes before that.
    return ticks < 0 && this.hasHeartbeat ? count : (this.nowTicks = ticks);
  }

  ofTrigger(count: number): number {
    const ticks = Number.isNaN(this.nowTicks) ? count : unwrap(count, this.nowTicks, this.knownPeriod);
    if (!this.hasHeartbeat) this.nowTicks = ticks;
    return ticks < 0 && this.hasHeartbeat ? count : ticks;
  }
}
