import type Database from 'better-sqlite3';
import pino, { type Logger } from 'pino';
import type { AnalysisRequest } from '../common/analysis.js';
import type { BackendChoice } from '../common/trigger.js';
import { Acquisition } from './acquisition/acquisition.js';
import { AnalysisJob } from './analysis/analysis-job.js';
import { AnalysisControl, type Job } from './control/analysis-control.js';
import { Daq, type DaqOptions } from './control/daq.js';
import { Coprocessor } from './coprocessor/coprocessor.js';
import { DEVICE_KINDS } from './devices/kinds.js';
import { RunTable } from './review/run-table.js';
import { StoredResults } from './review/stored-results.js';
import { startEmulators } from './simulation/emulators/emulator-process.js';
import { AnalysisStore } from './store/analysis-store.js';
import type { CampaignFolder } from './store/campaign-folder.js';
import { openDatabase } from './store/database.js';

const INDEX_PERIOD_MS = 5000;

export interface EngineOptions {
  /** What a request for `auto` gets. */
  backend?: BackendChoice;
  createJob?: (request: AnalysisRequest) => Job;
  /** Parts in place of the real ones. */
  daq?: Partial<DaqOptions>;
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
  private readonly indexTimer: NodeJS.Timeout;
  private readonly daqOptions: DaqOptions;
  private openDaq: Daq | undefined;
  private readonly database: Database.Database;
  private readonly logFile: ReturnType<typeof pino.destination>;

  constructor(
    readonly folder: CampaignFolder,
    { backend = 'auto', createJob = (request) => new AnalysisJob(request), daq }: EngineOptions = {},
  ) {
    this.backend = backend;
    this.coprocessor = new Coprocessor(backend);
    const openDataPath: DaqOptions['openDataPath'] = (links) => Acquisition.open({ links, backend });
    this.daqOptions = { kinds: DEVICE_KINDS, startEmulators, openDataPath, ...daq };
    this.database = openDatabase(folder);
    this.logFile = pino.destination({ dest: folder.log, sync: true });
    // A full disk must not bring the engine down by way of its log.
    this.logFile.on('error', () => {});
    this.log = pino({ base: { pid: process.pid } }, this.logFile);

    const store = new AnalysisStore(this.database, folder);
    for (const id of store.markInterrupted()) this.log.warn({ id }, 'analysis was interrupted');
    this.analyses = new AnalysisControl(store, createJob, this.log);
    this.runTable = new RunTable(this.database);
    // So that no search waits for a week's setups to be read. One that needs the index reports a failure.
    const index = (): void => void this.runTable.quantities.settings.update().catch(() => {});
    this.indexTimer = setInterval(index, INDEX_PERIOD_MS).unref();
    this.stored = new StoredResults(this.database, folder);
  }

  /** Run control. Only the campaign's owner may ask for it: it first closes every run that is left open. */
  get daq(): Daq {
    return (this.openDaq ??= new Daq(this.database, this.folder, this.log, this.daqOptions));
  }

  /** Stops and stores what runs, and starts nothing more. */
  async stop(): Promise<void> {
    await Promise.all([this.openDaq?.close(), this.analyses.close(), this.coprocessor.close()]);
  }

  async close(): Promise<void> {
    clearInterval(this.indexTimer);
    await this.stop();
    this.database.close();
    this.log.level = 'silent';
    this.logFile.end();
  }
}
