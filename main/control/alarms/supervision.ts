import type { SupervisionStatus } from '../../../common/alarms/alarms.js';
import { AlarmStore } from '../../campaign/store/alarm-store.js';
import type { Connection } from '../../campaign/store/connection.js';
import { LogStore } from '../../campaign/store/log-store.js';
import { TrendStore } from '../../campaign/store/trend-store.js';
import { AlarmBook } from './alarm-book.js';
import type { Observation } from './observation.js';
import { TrendSampler } from './trend-samples.js';
import { Watchdog } from './watchdog.js';

const TREND_PERIOD_MS = 2000;

/** Alarms, trends and the operators' log, for the engine that owns the campaign. None of it waits for the database. */
export class Supervision {
  readonly alarms: AlarmBook;
  readonly alarmHistory: AlarmStore;
  readonly trends: TrendStore;
  readonly log: LogStore;
  private readonly watchdog = new Watchdog();
  private readonly sampler = new TrendSampler();
  private lastTrendMs = -Infinity;

  constructor(database: Connection) {
    this.alarmHistory = new AlarmStore(database);
    this.trends = new TrendStore(database);
    this.log = new LogStore(database);
    this.alarms = new AlarmBook(this.alarmHistory, this.log, Date.now());
  }

  /** Call it two to five times a second. */
  observe(observation: Observation): SupervisionStatus {
    const { nowMs, steadyMs = nowMs, acquisition } = observation;
    const { vitals, alarmConditions } = this.watchdog.observe(observation);
    this.alarms.update(alarmConditions, acquisition?.run ?? null, nowMs, steadyMs);
    if (steadyMs - this.lastTrendMs >= TREND_PERIOD_MS) {
      this.lastTrendMs = steadyMs;
      this.trends.add(nowMs, this.sampler.samplesOf(observation, vitals));
    }
    return { vitals, alarms: this.alarms.current(nowMs) };
  }
}
