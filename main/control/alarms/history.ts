import type { AcquisitionStatus } from '../../../common/acquisition.js';

export interface Moment {
  atMs: number;
  status: AcquisitionStatus;
  /** Scintillator coincidences since the run began; null without scintillators. */
  coincidences: number | null;
}

/** The recent past of one run's counters. */
export class History {
  /** When the reconstruction was first seen to have decided on an event. */
  firstEventAtMs = Infinity;
  private readonly moments: Moment[] = [];
  /** Goes on across stretches without a reading, so that moments on either side of one can be compared. */
  private coincidences = 0;

  constructor(readonly run: number) {}

  add(atMs: number, status: AcquisitionStatus, coincidenceRateHz: number | null, keepMs: number): void {
    const last = this.moments.at(-1);
    if (status.trigger?.events) this.firstEventAtMs = Math.min(this.firstEventAtMs, atMs);
    this.coincidences += ((coincidenceRateHz ?? 0) * (atMs - (last?.atMs ?? atMs))) / 1000;
    this.moments.push({
      atMs,
      status,
      coincidences: coincidenceRateHz === null ? null : this.coincidences,
    });
    while (this.moments.length > 2 && this.moments[1].atMs <= atMs - keepMs) this.moments.shift();
  }

  get now(): Moment {
    return this.moments[this.moments.length - 1];
  }

  /** The last moment at least this long ago; undefined if the run is younger. */
  ago(durationMs: number): Moment | undefined {
    return this.moments.findLast(({ atMs }) => atMs <= this.now.atMs - durationMs);
  }

  /** How much a counter has risen in about this long, or since the run began. */
  rise(durationMs: number, counter: (status: AcquisitionStatus) => number): number {
    const then = this.ago(durationMs);
    return counter(this.now.status) - (then ? counter(then.status) : 0);
  }

  /** By the run's own clock, which is read together with its counters. Null until there is a span to divide by. */
  rateHz(durationMs: number, counter: (status: AcquisitionStatus) => number): number | null {
    const spanS = this.rise(durationMs, (status) => status.elapsedS);
    return spanS > 0 ? this.rise(durationMs, counter) / spanS : null;
  }
}
