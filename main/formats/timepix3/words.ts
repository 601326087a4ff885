import { followsReset, Heartbeats, TICK_NS, Timepix3Clock } from './clock.js';

export const TIMEPIX3 = { chip: 'Timepix3', columns: 256, rows: 256 } as const;
export const WORD_BYTES = 8;

/** A word's top four bits. */
const KIND = { power: 0x0, time: 0x4, board: 0x5, tdc: 0x6, control: 0x7, framePixel: 0xa, pixel: 0xb };
/** The rising edge at the board's first trigger input. */
const TRIGGER_HEADER = 0x6f;
const FINE_STEP_NS = TICK_NS / 16;
const TDC_STEP_NS = TICK_NS / 8;

export interface WordSink {
  /** `tot` is in ticks. */
  pixel(chip: number, column: number, row: number, tot: number, timeNs: number): void;
  /** `count` wraps at 4096. */
  trigger(chip: number, count: number, timeNs: number): void;
  /** A pixel from before the clock's reset, which has no time in this run. */
  stalePixel(): void;
  /** Something was passed over, at the word being read. */
  fault(problem: string): void;
}

/** What the words do not say about the readout that wrote them. */
export interface Readout {
  /** Each double column's clock runs a sixteenth of a tick behind the one before. */
  hasColumnPhases: boolean;
  /** Words of the frame readout hold a time and a ToT too, and not counts. */
  hasTimedFrames: boolean;
}

/** As Corryvreckan and EUDAQ take it. */
export const SPIDR: Readout = { hasColumnPhases: true, hasTimedFrames: true };

/** Decodes the 64-bit words of the chips on one readout board. */
export class Timepix3Words {
  heartbeatCount = 0;
  /** The clock was reset in mid-run, so that later times would repeat earlier ones. */
  isClockReset = false;
  /** A run begins with old words from the board's buffers. While this is set, they are left out until the clock's reset. */
  awaitsReset = false;
  /** While it awaits the reset, words with a time below this are taken as new. */
  earlyTicks = 0;
  readonly clock = new Timepix3Clock();
  private readonly heartbeats = new Heartbeats();
  private latestBeatTicks = NaN;

  constructor(
    private readonly readout: Readout,
    private readonly sink: WordSink,
  ) {}

  /** `low` and `high` are the word's halves. */
  add(chip: number, low: number, high: number): void {
    switch (high >>> 28) {
      case KIND.pixel:
        return this.addPixel(chip, low, high);
      case KIND.framePixel:
        if (this.readout.hasTimedFrames) return this.addPixel(chip, low, high);
        return this.sink.fault('a pixel has counts and no time');
      case KIND.time:
        return this.addHeartbeat(this.heartbeats.read(chip, low, high));
      case KIND.tdc:
        return high >>> 24 === TRIGGER_HEADER ? this.addTrigger(chip, low, high) : undefined;
      case KIND.power:
      case KIND.board:
      case KIND.control:
        return;
      default:
        if (!this.awaitsReset) this.sink.fault('a word is of no known kind');
    }
  }

  /** Goes on from the latest heartbeat, although no reset has come. */
  stopWaiting(): void {
    this.awaitsReset = false;
    this.clock.beat(this.latestBeatTicks);
  }

  private addPixel(chip: number, low: number, high: number): void {
    const count = ((low & 0xffff) << 14) | ((high & 0xfff) << 2) | (low >>> 30);
    if (this.awaitsReset && count >= this.earlyTicks) return this.sink.stalePixel();
    // The address names a double column, a group of four rows in it, and one of that group's eight pixels.
    const doubleColumn = (high >>> 21) & 0x7f;
    const column = 2 * doubleColumn + ((high >>> 14) & 1);
    const row = 4 * ((high >>> 15) & 0x3f) + ((high >>> 12) & 3);
    // The fine time counts from the hit to the next tick.
    const fineSteps = 15 - ((low >>> 16) & 0xf) + (this.readout.hasColumnPhases ? (doubleColumn - 1) & 0xf : 0);
    const ticks = this.awaitsReset ? count : this.clock.ofPixel(count);
    this.sink.pixel(chip, column, row, (low >>> 20) & 0x3ff, TICK_NS * ticks + FINE_STEP_NS * fineSteps);
  }

  private addHeartbeat(ticks: number): void {
    if (Number.isNaN(ticks)) return;
    this.heartbeatCount++;
    this.latestBeatTicks = ticks;
    this.awaitsReset &&= !followsReset(ticks);
    if (this.awaitsReset) return;
    const verdict = this.clock.beat(ticks);
    if (verdict === 'doubted') this.sink.fault('a heartbeat goes back in time');
    if (verdict === 'returned')
      this.sink.fault('the heartbeat before leapt ahead, so hits since then have wrong times');
    if (verdict === 'reset') this.isClockReset = true;
  }

  private addTrigger(chip: number, low: number, high: number): void {
    const count = (high & 0xfff) * 2 ** 20 + (low >>> 12);
    if (this.awaitsReset && count >= this.earlyTicks) return;
    if (low & 0x1f) return this.sink.fault('a trigger word is garbled');
    const ticks = this.awaitsReset ? count : this.clock.ofTrigger(count);
    const steps = ((low >>> 9) & 7) + ((low >>> 5) & 0xf) / 12;
    this.sink.trigger(chip, (high >>> 12) & 0xfff, TICK_NS * ticks + TDC_STEP_NS * steps);
  }
}
