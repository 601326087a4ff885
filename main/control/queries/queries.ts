import type { AlarmRecord, LogEntry, Trend, TrendSeries } from '../../../common/alarms/alarms.js';
import type { Note, ShiftReport } from '../../../common/logbook/logbook.js';
import type { ScanDetail } from '../../../common/procedures/scans.js';
import type { RunSearch, RunSeriesQuery } from '../../../common/review/review.js';
import type { DisplayedEvent } from '../../../common/runs/event-display.js';
import type { RunListing } from '../../../common/runs/runs.js';
import { storedSampleEvents } from '../../campaign/store/sample-event-table.js';
import { shiftReport } from '../shift/shift-report.js';
import { AlarmStore } from '../../campaign/store/alarm-store.js';
import { type AnalysisListing, AnalysisStore } from '../../campaign/store/analysis-store.js';
import type { CampaignFolder } from '../../campaign/store/campaign-folder.js';
import type { Connection } from '../../campaign/store/connection.js';
import { type LogQuery, LogStore } from '../../campaign/store/log-store.js';
import { LogbookStore, type NoteQuery } from '../../campaign/store/logbook-store.js';
import { RunStore } from '../../campaign/store/run-store.js';
import { ScanStore } from '../../campaign/store/scan-store.js';
import { SetupStore } from '../../campaign/store/setup-store.js';
import { TrendStore } from '../../campaign/store/trend-store.js';
import type { Quantities } from '../../campaign/review/quantities.js';
import { reanalysedScan } from '../../campaign/review/reanalysed-scan.js';
import { StoredResults } from '../../campaign/review/stored-results.js';
import { type RunSeries, RunTable } from '../../campaign/review/run-table.js';

/** The questions to the database that take longer as a campaign grows. Ask them through a `Reader`. */
export class Queries {
  private readonly table: RunTable;

  constructor(
    private readonly database: Connection,
    private readonly folder: CampaignFolder,
  ) {
    this.table = new RunTable(database);
  }

  runs(): RunListing[] {
    return new RunStore(this.database).list();
  }

  search(query: RunSearch): ReturnType<RunTable['search']> {
    return this.table.search(query);
  }

  series(query: RunSeriesQuery): Promise<RunSeries> {
    return this.table.series(query);
  }

  quantities(): ReturnType<Quantities['list']> {
    return this.table.quantities.list();
  }

  indexSettings(): Promise<void> {
    return this.table.quantities.settings.update();
  }

  reanalysedScan(scan: ScanDetail): Promise<ScanDetail> {
    return reanalysedScan(new StoredResults(this.database, this.folder), scan);
  }

  analyses(): AnalysisListing[] {
    return new AnalysisStore(this.database, this.folder).list();
  }

  log(query: LogQuery): LogEntry[] {
    return new LogStore(this.database).list(query);
  }

  notes(query: NoteQuery): Note[] {
    return new LogbookStore(this.database).list(query);
  }

  alarms(fromMs: number, toMs: number, limit: number): AlarmRecord[] {
    return new AlarmStore(this.database).during(fromMs, toMs, limit);
  }

  trend(path: string, fromMs: number, toMs: number, points: number): Trend {
    return new TrendStore(this.database).read(path, fromMs, toMs, points);
  }

  trendSeriesDuring(fromMs: number, toMs: number): TrendSeries[] {
    return new TrendStore(this.database).seriesDuring(fromMs, toMs);
  }

  trendSeriesOfRun(run: RunListing): TrendSeries[] {
    return new TrendStore(this.database).seriesOfRun(run);
  }

  sampleEvents(source: string): DisplayedEvent[] {
    return storedSampleEvents(this.database, source);
  }

  report(span: { fromMs?: number; toMs?: number }): ShiftReport {
    const { database } = this;
    const stores = {
      logbook: new LogbookStore(database),
      supervision: { trends: new TrendStore(database), alarmHistory: new AlarmStore(database) },
      setupStore: new SetupStore(database),
      scanStore: new ScanStore(database),
      catalogue: new RunStore(database),
    };
    return shiftReport(stores, this.table.tags(), span);
  }
}
