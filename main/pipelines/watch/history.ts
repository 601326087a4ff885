import type { AcquisitionStatus } from '../../../common/runs/acquisition.js';
import { type Counted, fullRateHz } from '../../../common/runs/sampling.js';

export interface Moment {
  /** On the steady clock. */
  atMs: number;
  status: AcquisitionStatus;
}

/** The rates on show are means over this long. */
export const RATE_WINDOW_MS = 2000;

/** The recent past of one run's counters. */
export class History {
  /** When the reconstruction was first seen to have decided on an event. */
  firstEventAtMs = Infinity;
  private readonly moments: Moment[] = [];

  constructor(readonly run: number) {}

  add(atMs: number, status: AcquisitionStatus, keepMs: number): void {
    if (status.trigger?.events) this.firstEventAtMs = Math.min(this.firstEventAtMs, atMs);
    this.moments.push({ atMs, status });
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

  /** Of all the data received, also where the reconstruction sees only a sample. */
  fullRateHz(durationMs: number, what: Counted): number | null {
    return fullRateHz(this.ago(durationMs)?.status, this.now.status, what);
  }
}
