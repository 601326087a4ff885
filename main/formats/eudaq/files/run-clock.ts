/** Between two runs whose clocks began anew. */
const PAUSE_NS = 1e9;
/** A float64 holds later times too coarsely. */
const LARGE_NS = 2 ** 48;

/** One sender's clock, through the runs that are read. */
export interface SenderClock {
  /** What is taken off its times, and the latest of them after that. */
  originNs: number;
  latestNs: number;
}

/** Lets the times of runs follow each other, as their triggers do. All clocks are moved alike, to keep their offsets. */
export class RunClock {
  /** Added to the times of the current run. */
  shiftNs = 0;
  private readonly clocks: SenderClock[] = [];
  private isRunNew = false;

  /** `originNs` is used if it is large. */
  addClock(originNs: number): SenderClock {
    const clock = { originNs: Math.abs(originNs) < LARGE_NS ? 0 : originNs, latestNs: -Infinity };
    this.clocks.push(clock);
    return clock;
  }

  endRun(): void {
    this.isRunNew = true;
  }

  /** Takes a time less its clock's origin, and gives it on the common scale. A run's first time settles the shift. */
  place(clock: SenderClock, timeNs: number): number {
    if (this.isRunNew && timeNs + this.shiftNs <= clock.latestNs) {
      this.shiftNs = Math.ceil(Math.max(...this.clocks.map(({ latestNs }) => latestNs))) + PAUSE_NS;
    }
    this.isRunNew = false;
    const placedNs = timeNs + this.shiftNs;
    if (placedNs > clock.latestNs) clock.latestNs = placedNs;
    return placedNs;
  }
}
