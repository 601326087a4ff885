import type { Reading } from './devices.js';

/** How long after they were due an emulator's events were sent. It is a part of the outside latency. */
export interface SourceLag {
  p50Ms: number;
  p99Ms: number;
  p999Ms: number;
  maxMs: number;
  /** Of the events, those whose lag alone exceeds the deadline. */
  overDeadlinePercent: number;
  /** Beam that was left out, because the emulator had fallen too far behind. */
  skippedS: number;
}

/** Each figure is that of the source for which it is worst. Null unless an emulated source has sent something. */
export function sourceLagOf(readings: readonly Reading[]): SourceLag | null {
  const worst = (id: string): number =>
    Math.max(...readings.flatMap(({ path, value }) => (value !== null && path.endsWith(`.${id}`) ? [value] : [])));
  const lag = {
    p50Ms: worst('lag_p50'),
    p99Ms: worst('lag_p99'),
    p999Ms: worst('lag_p999'),
    maxMs: worst('lag_max'),
    overDeadlinePercent: worst('lag_over_deadline'),
    skippedS: worst('skipped_beam'),
  };
  return Object.values(lag).every(Number.isFinite) ? lag : null;
}
