import pino, { type Logger } from 'pino';
import type { AnalysisRequest } from '../../common/review/analysis.js';
import type { Role } from '../../common/api/remote.js';
import type { BackendChoice } from '../../common/trigger/trigger.js';
import { Acquisition } from './acquisition/acquisition.js';
import { AnalysisJob } from '../analysis/analysis-job.js';
import { AnalysisControl, type Job } from './analyses/analysis-control.js';
import { Daq, type DaqOptions } from './daq.js';
import type { Services } from './services/services.js';
import { Coprocessor } from '../analysis/coprocessor/coprocessor.js';
import { DEVICE_KINDS } from '../devices/kinds.js';
import { LogFile } from '../runtime/log-file.js';
import { Reader } from './queries/reader.js';
import { ReanalysisQueue } from './analyses/reanalysis-queue.js';
import { RunTable } from '../campaign/review/run-table.js';
import { StoredResults } from '../campaign/review/stored-results.js';
import { startEmulators } from '../simulation/emulators/emulator-process.js';
import { type AnalysisListing, AnalysisStore } from '../campaign/store/analysis-store.js';
import { CampaignDatabase } from '../campaign/store/campaign-database.js';
import type { CampaignFolder } from '../campaign/store/campaign-folder.js';

const INDEX_PERIOD_MS = 30_000;
/** Usually a change is written within milliseconds. */
const WRITE_WAIT_MS = 3000;

export interface EngineOptions {
  /** What a request for `auto` gets. */
  backend?: BackendChoice;
  createJob?: (request: AnalysisRequest) => Job;
  /** Parts in place of the real ones. */
  daq?: Partial<DaqOptions>;
  /** It has clients of its own, whose slow queries must not hold up run control. */
  isServed?: boolean;
}

/** Puts the engine's parts together on one campaign folder. It knows no network: `api/` serves it. */
export class Engine {
  readonly startedAtMs = Date.now();
  readonly backend: BackendChoice;
  readonly log: Logger;
  readonly analyses: AnalysisControl;
  readonly coprocessor: Coprocessor;
  readonly runTable: RunTable;
  readonly stored: StoredResults;
  readonly reanalyses: ReanalysisQueue;
  /** Apart, so that watchers keep no operator waiting. */
  readonly readers: Record<Role, Reader>;
  private readonly indexTimer: NodeJS.Timeout;
  private readonly daqOptions: DaqOptions;
  private openDaq: Daq | undefined;
  private readonly database: CampaignDatabase;
  private readonly logFile: LogFile;

  constructor(
    readonly folder: CampaignFolder,
    { backend = 'auto', createJob = (request) => new AnalysisJob(request), daq, isServed }: EngineOptions = {},
  ) {
    this.backend = backend;
    this.coprocessor = new Coprocessor(backend);
    const openDataPath: DaqOptions['openDataPath'] = (links, isLowLatency) =>
      Acquisition.open({ links, backend, isLowLatency });
    this.daqOptions = { kinds: DEVICE_KINDS, startEmulators, openDataPath, ...daq };
    this.database = new CampaignDatabase(folder);
    this.logFile = new LogFile(folder.log);
    this.log = pino({ base: { pid: process.pid } }, this.logFile);

    this.analyses = new AnalysisControl(new AnalysisStore(this.database, folder), createJob, this.log);
    this.analyses.markInterrupted();
    const reader = (): Reader => new Reader(folder, isServed ? undefined : this.database);
    this.readers = { operator: reader(), watcher: reader() };
    this.database.on('reopened', () => void this.closeReaders());
    this.runTable = new RunTable(this.database);
    // So that no search waits for a week's setups to be read. One that needs the index reports a failure.
    const index = (): void => void this.readers.operator.ask('indexSettings').catch(() => {});
    this.indexTimer = setInterval(index, INDEX_PERIOD_MS).unref();
    this.stored = new StoredResults(this.database, folder);
    const warn = (text: string): void => this.services.shift.log('warning', 'engine', text);
    this.reanalyses = new ReanalysisQueue(this.analyses, this.stored, backend, warn);
  }

  /** Run control. Only the campaign's owner may ask for it: it first closes every run that is left open. */
  get services(): Services {
    return this.daq.services;
  }

  /** For an engine that stays: watches, makes backups, and reads real devices. */
  startMonitoring(): Promise<void> {
    return this.daq.startMonitoring();
  }

  /** Until the database shows what has been changed so far. Returns at once while it is known to be held. */
  async whenWritten(): Promise<void> {
    await this.database.writes.caughtUp(WRITE_WAIT_MS);
  }

  /** Newest first. */
  async listAnalyses(role: Role = 'operator'): Promise<AnalysisListing[]> {
    this.analyses.markInterrupted();
    await this.whenWritten();
    return this.readers[role].ask('analyses');
  }

  /** A failed or interrupted one. */
  async removeAnalysis(id: number): Promise<void> {
    this.analyses.markInterrupted();
    await this.whenWritten();
    await this.analyses.remove(id);
  }

  /** Stops and stores what runs, and starts nothing more. */
  async stop(): Promise<void> {
    this.reanalyses.close();
    await Promise.all([this.openDaq?.close(), this.analyses.close(), this.coprocessor.close()]);
  }

  /** Throws, once all is closed, if changes could not be stored. */
  async close(): Promise<void> {
    clearInterval(this.indexTimer);
    await this.stop();
    await this.closeReaders();
    try {
      await this.database.close();
    } finally {
      this.log.level = 'silent';
      await this.logFile.whenWritten();
    }
  }

  private get daq(): Daq {
    return (this.openDaq ??= new Daq(this.database, this.folder, this.log, this.daqOptions));
  }

  private async closeReaders(): Promise<void> {
    await Promise.all(Object.values(this.readers).map((reader) => reader.close()));
  }
}
