import { requireLibc } from './libc.js';
import { addressOf, nativeWords } from './message-table.js';

/** A smaller change of the clocks' difference is the jitter of reading them. */
const STEP_MS = 0.05;
const READINGS = 5;
/** Also without need, since a way through the code that is first taken during a run stalls it. */
const CALLS_PER_MEASUREMENT = 256;

const CLOCK_REALTIME = 0;
const CLOCK_MONOTONIC = 1;

/** Writes the calendar time and then the monotonic time, in this order. A returned number would be allocated. */
export type ReadClocks = (timesMs: Float64Array) => void;

export function systemClocks(): ReadClocks {
  const { clockGettime } = requireLibc();
  const time = nativeWords(4);
  const pointer = BigInt(addressOf(time));
  return (timesMs) => {
    for (let clock = CLOCK_REALTIME; clock <= CLOCK_MONOTONIC; clock++) {
      clockGettime(clock, pointer);
      timesMs[clock] = (time[0] >>> 0) * 1e3 + time[2] / 1e6;
    }
  };
}

/**
 * Puts one socket's timestamps, which are calendar times, on the clock of `nowMs`. The two clocks keep their
 * difference until somebody sets the calendar. Times never fall, and never lie in the future.
 */
export class ArrivalClock {
  private readonly timesMs = new Float64Array(2);
  private offsetMs = NaN;
  /** Holds for datagrams that were waiting when the calendar was set. */
  private formerOffsetMs = NaN;
  private lastMs = NaN;
  private calls = 0;

  constructor(private readonly readClocks: ReadClocks) {
    this.measureOffset();
    this.formerOffsetMs = this.offsetMs;
    this.lastMs = this.timesMs[CLOCK_MONOTONIC];
  }

  /** Converts in place. `isDrained` says that no datagram waits behind these. */
  convert(stampsMs: Float64Array, count: number, isDrained: boolean): void {
    const { timesMs } = this;
    this.readClocks(timesMs);
    const hasMoved = Math.abs(timesMs[CLOCK_MONOTONIC] - timesMs[CLOCK_REALTIME] - this.offsetMs) > STEP_MS;
    this.calls = (this.calls + 1) % CALLS_PER_MEASUREMENT;
    if (this.calls === 0 || hasMoved) this.measureOffset();
    const presentMs = timesMs[CLOCK_MONOTONIC];
    const largerMs = Math.max(this.offsetMs, this.formerOffsetMs);
    const smallerMs = Math.min(this.offsetMs, this.formerOffsetMs);
    for (let index = 0; index < count; index++) {
      // Of the two readings of a stamp, the wrong one lies in the future, or further back than the right one.
      const laterMs = stampsMs[index] + largerMs;
      const arrivalMs = laterMs <= presentMs + STEP_MS ? laterMs : stampsMs[index] + smallerMs;
      this.lastMs = Math.min(presentMs, Math.max(this.lastMs, arrivalMs));
      stampsMs[index] = this.lastMs;
    }
    if (isDrained) this.formerOffsetMs = this.offsetMs;
  }

  /** A pause between the two readings makes their difference too large, so the smallest of several is the true one. */
  private measureOffset(): void {
    let offsetMs = Infinity;
    for (let reading = 0; reading < READINGS; reading++) {
      this.readClocks(this.timesMs);
      offsetMs = Math.min(offsetMs, this.timesMs[CLOCK_MONOTONIC] - this.timesMs[CLOCK_REALTIME]);
    }
    if (Math.abs(offsetMs - this.offsetMs) <= STEP_MS) return;
    this.formerOffsetMs = this.offsetMs;
    this.offsetMs = offsetMs;
  }
}
