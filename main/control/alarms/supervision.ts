import type Database from 'better-sqlite3';
import type { SupervisionStatus } from '../../../common/alarms.js';
import type { Condition } from '../../../common/devices.js';
import { AlarmStore } from '../../store/alarm-store.js';
import { LogStore } from '../../store/log-store.js';
import { TrendStore } from '../../store/trend-store.js';
import { WriteQueue } from '../../store/write-queue.js';
import { AlarmBook } from './alarm-book.js';
import type { Observation } from './observation.js';
import { samplesOf } from './trend-samples.js';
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
