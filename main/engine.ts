import type Database from 'better-sqlite3';
import pino, { type Logger } from 'pino';
import type { AnalysisRequest } from '../common/analysis.js';
import type { BackendChoice } from '../common/trigger.js';
import { AnalysisJob } from './analysis/analysis-job.js';
import { AnalysisControl, type Job } from './control/analysis-control.js';
import { AnalysisStore } from './store/analysis-store.js';
import type { CampaignFolder } from './store/campaign-folder.js';
import { openDatabase } from './store/database.js';

export interface EngineOptions {
  /** What a request for `auto` gets. */
  backend?: BackendChoice;
  createJob?: (request: AnalysisRequest) => Job;
}

/** Puts the engine's parts together on one campaign folder. It knows no network: `api/` serves it. */
export class Engine {
  readonly startedAtMs = Date.now();
  readonly backend: BackendChoice;
  readonly log: Logger;
  readonly analyses: AnalysisControl;
  private readonly database: Database.Database;
  private readonly logFile: ReturnType<typeof pino.destination>;

  constructor(
    readonly folder: CampaignFolder,
    { backend = 'auto', createJob = (request) => new AnalysisJob(request) }: EngineOptions = {},
  ) {
    this.backend = backend;
    this.database = openDatabase(folder);
    this.logFile = pino.destination({ dest: folder.log, sync: true });
    // A full disk must not bring the engine down by way of its log.
    this.logFile.on('error', () => {});
    this.log = pino({ base: { pid: process.pid } }, this.logFile);

    const store = new AnalysisStore(this.database, folder);
    for (const id of store.markInterrupted()) this.log.warn({ id }, 'analysis was interrupted');
    this.analyses = new AnalysisControl(store, createJob, this.log);
  }

  /** Stops and stores what runs. */
  async close(): Promise<void> {
    await this.analyses.close();
    this.database.close();
    this.log.level = 'silent';
    this.logFile.end();
  }
}
