import type { PlaneHealth } from '../../common/alarms/alarms.js';
import type { AnalysisPhase, AnalysisSnapshot, AnalysisSource } from '../../common/review/analysis.js';
import type { RunState } from '../../common/runs/run-control.js';
import type { Alarm } from '../../common/trigger/trigger.js';
import { counted, formatCount } from '../format.js';

/** A colour with a meaning. It always goes with words. */
export type Tone = 'neutral' | 'good' | 'busy' | 'warning' | 'error';

export const PHASES: Record<AnalysisPhase | 'running' | 'interrupted', { word: string; tone: Tone }> = {
  reading: { word: 'Reading', tone: 'busy' },
  aligning: { word: 'Aligning', tone: 'busy' },
  tracking: { word: 'Tracking', tone: 'good' },
  running: { word: 'Running', tone: 'good' },
  complete: { word: 'Complete', tone: 'neutral' },
  stopped: { word: 'Stopped', tone: 'neutral' },
  interrupted: { word: 'Interrupted', tone: 'warning' },
  failed: { word: 'Failed', tone: 'error' },
};

export const STATE_TONES: Record<RunState, Tone> = {
  unconfigured: 'neutral',
  configuring: 'busy',
  configured: 'neutral',
  'ramping-up': 'busy',
  starting: 'busy',
  running: 'good',
  stopping: 'busy',
  'ramping-down': 'busy',
  safe: 'neutral',
  resetting: 'busy',
  error: 'error',
};

export const PLANE_TONES: Record<PlaneHealth['state'], Tone> = {
  idle: 'neutral',
  ok: 'good',
  warning: 'warning',
  error: 'error',
};

const endOf = (path: string, parts: number): string => path.split(/[\\/]/).slice(-parts).join('/');

export function describeSource(source: AnalysisSource): string {
  if (source.kind === 'simulation') {
    const amount = source.events ? counted(source.events, 'event') : `${formatCount(source.particles)} particles`;
    return `Simulation: ${amount}, seed ${source.seed}`;
  }
  if (source.kind === 'run')
    return `Replay: ${source.run === undefined ? endOf(source.rawPath, 3) : `run ${source.run}`}`;
  const [first, ...others] = source.hitPaths;
  // The files of a set are often named alike in every folder.
  const data = others.length > 0 ? `${endOf(first, 2)} and ${formatCount(others.length)} more` : endOf(first, 1);
  return `Replay: ${data}${source.geometryPath === undefined ? '' : `, with ${endOf(source.geometryPath, 1)}`}`;
}

/** Worst first, then oldest first. */
export function alarmsOf({ alarms }: AnalysisSnapshot): Alarm[] {
  const rank = (alarm: Alarm): number => (alarm.severity === 'error' ? 0 : 1);
  return alarms.toSorted((a, b) => rank(a) - rank(b) || a.sinceMs - b.sinceMs);
}

/** Options of a select, from values and their names. */
export function optionsOf(names: Record<string, string>): { value: string; label: string }[] {
  return Object.entries(names).map(([value, label]) => ({ value, label }));
}
