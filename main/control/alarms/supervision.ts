import type Database from 'better-sqlite3';
import type { SupervisionStatus, TrendSeries, Vitals } from '../../../common/alarms.js';
import type { Condition } from '../../../common/devices.js';
import { AlarmStore } from '../../store/alarm-store.js';
import { LogStore } from '../../store/log-store.js';
import { TrendStore } from '../../store/trend-store.js';
import { WriteQueue } from '../../store/write-queue.js';
import { AlarmBook } from './alarm-book.js';
import type { Observation } from './observation.js';
import { Watchdog } from './watchdog.js';

const TREND_PERIOD_MS = 2000;

const DATABASE_UNWRITABLE: Condition = {
  code: 'database-unwritable',
  severity: 'error',
  what: "The campaign's database cannot be written. Alarms, trends and the log are kept in memory meanwhile.",
  remedy: 'Free disk space, and keep the engine running until this clears.',
};

/** Alarms, trends and the operators' log, for the engine that owns the campaign. None of it throws on a full disk. */
export class Supervision {
  readonly alarms: AlarmBook;
  readonly alarmHistory: AlarmStore;
  readonly trends: TrendStore;
  readonly log: LogStore;
  private readonly watchdog = new Watchdog();
  private readonly writes: WriteQueue;
  private isWritable = true;
  private lastTrendMs = 0;

  constructor(database: Database.Database) {
    this.writes = new WriteQueue(database);
    this.alarmHistory = new AlarmStore(database, this.writes);
    this.trends = new TrendStore(database, this.writes);
    this.log = new LogStore(database, this.writes);
    this.alarms = new AlarmBook(this.alarmHistory, this.log, Date.now());
  }

  /** Call it two to five times a second. */
  observe(observation: Observation): SupervisionStatus {
    const { nowMs, acquisition } = observation;
    const { vitals, conditions } = this.watchdog.observe(observation);
    this.alarms.update(
      this.isWritable ? conditions : [...conditions, DATABASE_UNWRITABLE],
      acquisition?.run ?? null,
      nowMs,
    );
    if (Math.abs(nowMs - this.lastTrendMs) >= TREND_PERIOD_MS) {
      this.lastTrendMs = nowMs;
      this.trends.add(nowMs, samplesOf(observation, vitals));
    }
    this.flush();
    return { vitals, alarms: this.alarms.current(nowMs) };
  }

  /** Call it before the database closes. */
  flush(): void {
    this.isWritable = this.writes.flush();
  }
}

function samplesOf({ devices, acquisition }: Observation, vitals: Vitals): (TrendSeries & { value: number | null })[] {
  const readings = devices.flatMap((device) => (device.isConnected ? device.readings : []));
  if (!acquisition) return readings;
  const { trigger } = acquisition;
  const sample = (
    path: string,
    title: string,
    unit: string,
    value?: number | null,
  ): TrendSeries & { value: number | null } => ({
    path,
    title,
    unit,
    value: value ?? null,
  });
  return [
    ...readings,
    sample('run.beam', 'Beam on', '', vitals.beam === 'unknown' ? null : Number(vitals.beam === 'on')),
    sample('run.track_rate', 'Track rate', 'Hz', vitals.trackRateHz),
    sample('run.deadline_misses', 'Deadline misses in the run', '', trigger?.deadlineMisses),
    sample('run.latency_p99', 'Latency in the run, 99th percentile', 'ms', trigger?.latency.total.p99Ms),
    ...vitals.planes.map(({ name, efficiency }) =>
      sample(
        `${name}.efficiency`,
        `${name} efficiency`,
        '%',
        efficiency && (100 * efficiency.matched) / efficiency.total,
      ),
    ),
    ...vitals.planes.flatMap(({ name, residualUm }) =>
      ['x', 'y'].map((axis, index) =>
        sample(`${name}.residual_${axis}`, `${name} residual ${axis}, mean`, 'um', residualUm?.[index]),
      ),
    ),
  ];
}
