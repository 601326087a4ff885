import { z } from 'zod';
import type { RunStatus } from '../runs/acquisition.js';
import { figureValue, type RunFigure, UNALIGNED_FIGURE } from '../runs/figures.js';
import { count, quantity } from '../parameters/parameters.js';
import type { RunFlag, RunRecord } from '../runs/runs.js';
import type { ParameterValue } from '../parameters/parameters.js';
import type { Estimate, MatchCounts } from '../statistics/corrected-efficiency.js';

export const MAX_SCAN_POINTS = 1000;
export const MAX_SCAN_AXES = 4;
export const DEFAULT_MAX_NOISE_PER_EVENT = 1e-5;

/** A point ends on whichever comes first. */
export const pointEndSchema = z.strictObject({
  durationS: quantity('s', 0.01, 1e6, 'A point ends after this much time with beam').optional(),
  tracks: count(1, 1e12, 'A point ends when this many tracks have probed the plane').optional(),
  events: count(1, 1e15, 'A point ends after this many events').optional(),
  precision: quantity(undefined, 1e-6, 0.5, "A point ends when its efficiency's error is this small").optional(),
});
export type PointEnd = z.output<typeof pointEndSchema>;

export const scanRequestSchema = z.strictObject({
  name: z.string().trim().max(200).default(''),
  /** The outermost first. `values` is `FROM:TO:STEP`, a list with commas, or a list of both. */
  vary: z
    .array(z.strictObject({ path: z.string().trim().min(1).max(200), values: z.string().max(20_000) }))
    .min(1)
    .max(MAX_SCAN_AXES),
  end: pointEndSchema,
  settleS: quantity('s', 0, 1e5, 'The wait between a verified setting and its run').default(0),
  /** Whose efficiency and noise are measured. By default the plane that is varied, else the device under test. */
  plane: z.string().min(1).optional(),
  waitsForBeam: z.boolean().default(true),
  maxNoiseHz: quantity('Hz', 1e-9, 1e9, 'The most noise per pixel that a working point may have').default(1),
  maxNoisePerEvent: quantity(
    undefined,
    1e-15,
    1,
    'For triggered data, the most hits per pixel and event at a working point',
  ).optional(),
});
export type ScanRequest = z.output<typeof scanRequestSchema>;

export interface ScanAxis {
  path: string;
  /** Empty if it has none. */
  unit: string;
  /** Numbers are in `unit`. */
  values: (number | string)[];
  /** For a threshold: the baseline, towards which it gets lower. */
  baselineV?: number;
}

export interface NoiseCounts {
  hits: number;
  /** Unmasked ones. */
  pixels: number;
  exposureS: number;
}

export interface Performance {
  eventRateHz: number;
  /** Null without events. */
  latencyMs: { p50: number; p99: number; max: number } | null;
  /** Of the events. */
  missedShare: number;
  /** Of the reconstruction's stage that dropped the most. */
  droppedShare: number;
}

/** What one run gave. */
export interface PointResult {
  run: number;
  runStatus: RunStatus;
  flags: RunFlag[];
  /** Why the point should be doubted. */
  doubt: string | null;
  /** The settings, other than the varied ones, that differed from those of the scan's first point. */
  changed?: string[];
  /** The same settings, with the first point's values. */
  changedFrom?: string[];
  endedOn: keyof PointEnd;
  /** Per axis: from the device, or from the run's stored setup where no device holds the parameter. */
  readBacks: (ParameterValue | null)[];
  elapsedS: number;
  /** Of `elapsedS`, the time with beam. */
  beamS: number;
  /** From the setting to the record, without waits for beam. */
  costS: number;
  /** Corrected for accidental matches, with its 68.3 % interval. */
  efficiency: (MatchCounts & Estimate) | null;
  /** Those of the efficiency, as for a caption. */
  cuts: string | null;
  /**
   * Hits for each pixel and second, or with `per: 'event'` for each pixel and event; `exposureS` then counts events.
   * Without hits, `value` is the 95 % upper limit.
   */
  noise: (NoiseCounts & Estimate & { isUpperLimit: boolean; per?: 'second' | 'event' }) | null;
  performance: Performance | null;
  figures: RunFigure[];
  /** The re-analysis that the results are those of. A stored point never has one. */
  reanalysis?: { id: number; description: string };
}

export interface ScanPoint {
  /** Per axis. */
  values: (number | string)[];
  status: 'pending' | 'done' | 'skipped';
  result: PointResult | null;
  /** Runs that were cut short or have been retaken. */
  earlierRuns: number[];
}

/** `halted`: by a fault. `interrupted`: the engine died. With `paused`, these hold up the queue. */
export type ScanStatus = 'queued' | 'running' | 'paused' | 'halted' | 'interrupted' | 'complete' | 'aborted';

export const isHeld = (status: ScanStatus): status is 'paused' | 'halted' | 'interrupted' =>
  ['paused', 'halted', 'interrupted'].includes(status);

export const hasEnded = (status: ScanStatus): boolean => status === 'complete' || status === 'aborted';

export interface ScanHeader {
  id: number;
  title: string;
  status: ScanStatus;
  /** Why it is held, or what went wrong at its end. */
  problem: string | null;
  author: string;
  mode: 'LIVE' | 'SIMULATION';
  setupName: string;
  /** The version whose values of the varied parameters come back at the end; null when none are owed. */
  restoresTo: number | null;
  /** The version that its first point was taken with; until then, the one that it was added in. */
  referenceVersion?: number;
  /** While points of an aborted scan are retaken: those. Its other pending points stay untaken. */
  retakes?: number[];
  createdAtMs: number;
  changedAtMs: number;
  request: ScanRequest;
  axes: ScanAxis[];
  plane: string | null;
  /** The share of deadline misses that an operating point may have. */
  maxMissedShare: number;
}

export interface Scan extends ScanHeader {
  /** In the order of taking: the last axis changes fastest. */
  points: ScanPoint[];
}

/** The indices of the points that are still to be taken. */
export function duePoints({ points, retakes }: Scan): number[] {
  return [...points.keys()].filter((index) => points[index].status === 'pending' && (retakes?.includes(index) ?? true));
}

/** Points with the same text were taken under the same conditions. It is empty for those of the scan's first point. */
export const conditionsOf = ({ changed = [] }: PointResult): string => changed.join(', ');

/** What the points without a text of their own were taken with, in the settings that others differ in. */
export function firstConditionsOf({ points }: Scan): string {
  return [...new Set(points.flatMap(({ result }) => result?.changedFrom ?? []))].join(', ') || 'the first settings';
}

/** A point's run with its marks: `12, sampled, doubtful`. */
export function markedRun({ run, flags, doubt, reanalysis }: PointResult): string {
  const marks = [
    reanalysis && `analysis ${reanalysis.id}`,
    flags.includes('sampled') && 'sampled',
    doubt && 'doubtful',
  ];
  return [run, ...marks].filter(Boolean).join(', ');
}

/** Why a point should be doubted, given its run and what the measurement of its plane has found. */
export function doubtOf({ problem, flags }: RunRecord, ofPlane: string | null): string | null {
  // A sample's efficiency is as good as its interval says.
  const weighty = flags.filter((flag) => flag !== 'sampled');
  const doubts = [problem, ofPlane, weighty.length > 0 && `The run is flagged ${weighty.join(', ')}.`];
  return doubts.filter(Boolean).join(' ') || null;
}

/** Those that the curves have. A point that waits to be retaken keeps its result until then. */
export const resultsOf = ({ points }: Pick<Scan, 'points'>): PointResult[] =>
  points.flatMap(({ result, status }) => (result && status !== 'skipped' ? result : []));

export const looksUnaligned = ({ figures }: PointResult): boolean => figureValue(figures, UNALIGNED_FIGURE) === 1;

/** Which points show a re-analysis, and of what kind. Empty if none does. */
export function reanalysisText(scan: Scan): string {
  const results = resultsOf(scan);
  if (!results.some(({ reanalysis }) => reanalysis)) return '';
  const kindOf = ({ reanalysis }: PointResult): string =>
    reanalysis ? `re-analysed (${reanalysis.description})` : 'not re-analysed';
  const kinds = [...new Set(results.map(kindOf))];
  if (kinds.length === 1) return `All points are ${kinds[0]}.`;
  const runsOf = (kind: string): number[] => results.flatMap((result) => (kindOf(result) === kind ? result.run : []));
  return kinds.map((kind) => `Run ${runsOf(kind).join(', ')}: ${kind}.`).join(' ');
}

export interface ScanListing extends Pick<ScanHeader, 'id' | 'title' | 'status' | 'author' | 'createdAtMs'> {
  done: number;
  points: number;
}

export interface ScanDetail extends Scan {
  /** The point being taken, with what it has so far. */
  current: { index: number; soFar: PointResult | null } | null;
}
