import type { BackendChoice, BackendIdentity, GpuApi } from '../../common/trigger/trigger.js';
import { withLiveEngine } from '../live/live-engine.js';
import { levelZeroSettings } from '../live/scenarios.js';
import { searchRate, type SearchResult } from './search.js';
import { judge, type Trial } from './trial.js';

/** As many as fill a jumbo frame well. */
const PACKET_EVENTS = 250;
/** Shares of the deadline. At 1 ms they give the settings of the `rich-2mhz` scenario. */
const [MAX_PERIOD_SHARE, BATCH_TIMER_SHARE] = [1 / 8, 1 / 25];
const [MIN_PERIOD_US, MIN_BATCH_TIMER_MS, MAX_BATCH_TIMER_MS, MIN_LINK_TIMEOUT_MS] = [5, 0.01, 5, 50];

export interface LevelZeroOptions {
  backend: BackendChoice;
  deadlineMs: number;
  /** Of each run. */
  durationS: number;
  seed: number;
  signal?: AbortSignal;
}

export interface LevelZeroResult extends SearchResult {
  name: 'level0';
  description: string;
  backend: BackendIdentity['kind'] | null;
  gpuApi: GpuApi | null;
  adapter: string | null;
  seed: number;
  deadlineMs: number;
  durationS: number;
  trials: Trial[];
}

export function settingsAt(rateHz: number, { deadlineMs, seed }: LevelZeroOptions): Record<string, string> {
  const periodUs = Math.min((1e6 * PACKET_EVENTS) / rateHz, 1000 * MAX_PERIOD_SHARE * deadlineMs);
  const batchTimerMs = Math.min(MAX_BATCH_TIMER_MS, Math.max(MIN_BATCH_TIMER_MS, BATCH_TIMER_SHARE * deadlineMs));
  return {
    ...levelZeroSettings(rateHz, Math.max(MIN_PERIOD_US, Number(periodUs.toPrecision(3)))),
    'trigger.deadline': `${deadlineMs}ms`,
    'trigger.batch_timer': `${batchTimerMs}ms`,
    'pipeline.link_timeout': `${Math.min(10_000, Math.max(MIN_LINK_TIMEOUT_MS, deadlineMs))}ms`,
    'simulation.seed': String(seed),
  };
}

/** The highest rate of emulated RICH events at which a whole engine keeps a deadline. */
export function measureLevelZero(options: LevelZeroOptions, onTrial: (trial: Trial) => void): Promise<LevelZeroResult> {
  const { backend, deadlineMs, durationS, seed, signal } = options;
  return withLiveEngine({ backend, hasConsole: true }, async (engine) => {
    const trials: Trial[] = [];
    const identities: BackendIdentity[] = [];
    const found = await searchRate(async (rateHz) => {
      signal?.throwIfAborted();
      await engine.load('na62-rich', settingsAt(rateHz, options));
      const report = await engine.takeRun(durationS, signal);
      signal?.throwIfAborted();
      const trial = judge(report, rateHz, deadlineMs);
      if (report.backend) identities.push(report.backend);
      trials.push(trial);
      onTrial(trial);
      return trial.outcome;
    });
    const { kind = null, api: gpuApi = null, adapter = null } = identities.at(-1) ?? {};
    const description = 'The highest rate of RICH events on four links at which this machine keeps a deadline';
    return {
      name: 'level0',
      description,
      backend: kind,
      gpuApi,
      adapter,
      seed,
      deadlineMs,
      durationS,
      ...found,
      trials,
    };
  });
}
