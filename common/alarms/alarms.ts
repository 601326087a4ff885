import type { AlarmCondition } from '../devices/devices.js';

/** One occurrence of a condition. It stays on screen until it has both cleared and been acknowledged. */
export interface AlarmRecord extends AlarmCondition {
  id: number;
  /** Times are in milliseconds since 1970. */
  sinceMs: number;
  clearedAtMs: number | null;
  acknowledged: { by: string; atMs: number } | null;
  /** Until then it neither sounds nor counts as the worst alarm, also if it clears and comes back. */
  shelvedUntilMs: number | null;
  /** The run in which it began. */
  run: number | null;
}

export interface PlaneHealth {
  name: string;
  state: 'idle' | 'ok' | 'warning' | 'error';
  /** The state in a word or two: `silent`, `no beam`. */
  text: string;
  hitRateHz: number | null;
  /** Whether tracks measure it now. Not without beam, and not while it or the telescope is dead. */
  isMeasured?: boolean;
  /** Of the last few seconds; null unless it is being measured. */
  efficiency: { matched: number; total: number } | null;
  /** Mean unbiased residuals in x and y, likewise. */
  residualUm?: (number | null)[];
  /** The age of those two. */
  measuredAgoS?: number;
}

/** What the permanent bar shows. Null: not known, as outside a run. */
export interface Vitals {
  beam: 'on' | 'off' | 'unknown';
  /** For what share of two recent seconds there was beam. */
  beamShare?: number | null;
  /** Scintillator coincidences, by the hardware's full count. */
  triggerRateHz: number | null;
  /** Both of all the data received: scaled up, if the reconstruction sees only a sample. */
  trackRateHz: number | null;
  eventRateHz?: number | null;
  recordingRateBps: number | null;
  planes: PlaneHealth[];
  disk: { freeB: number | null; fullInS: number | null };
}

export interface SupervisionStatus {
  vitals: Vitals;
  /** The most urgent first. */
  alarms: AlarmRecord[];
}

export interface LogEntry {
  id: number;
  atMs: number;
  level: 'info' | 'warning' | 'error';
  /** Who or what wrote it. */
  source: string;
  text: string;
  run: number | null;
}

export interface TrendSeries {
  path: string;
  title: string;
  unit: string;
}

/** The length of each of `points` equal buckets that cover a span. */
export function trendBucketMs(fromMs: number, toMs: number, points: number): number {
  return Math.max(1, Math.ceil((toMs - fromMs + 1) / points));
}

/** A series over time, one entry per bucket that holds samples. */
export interface Trend {
  atMs: number[];
  mean: number[];
  min: number[];
  max: number[];
}

/** Whether it should sound, and show in the bar. */
export function needsAttention(alarm: AlarmRecord, nowMs: number): boolean {
  return alarm.acknowledged === null && (alarm.shelvedUntilMs ?? 0) <= nowMs;
}
