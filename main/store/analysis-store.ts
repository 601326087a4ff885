import { rmSync } from 'node:fs';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import type Database from 'better-sqlite3';
import type { AnalysisRequest, AnalysisSnapshot, AnalysisSource } from '../../common/analysis.js';
import type { HistogramSet, HistogramSpec } from '../../common/histogram.js';
import type { CampaignFolder } from './campaign-folder.js';
import { FileLock } from './file-lock.js';
import { type Histogram, HistogramTable, packHistograms } from './histogram-table.js';

export type AnalysisStatus = 'running' | 'complete' | 'stopped' | 'failed' | 'interrupted';

export interface AnalysisEntry {
  id: number;
  status: AnalysisStatus;
  startedAtMs: number;
  endedAtMs: number | null;
  softwareVersion: string;
  request: AnalysisRequest;
}

export interface StoredAnalysis extends AnalysisEntry {
  /** Null until it has ended, and for good if it was interrupted. */
  snapshot: AnalysisSnapshot | null;
}

export interface AnalysisListing extends Omit<AnalysisEntry, 'request'> {
  source: AnalysisSource;
  tracks: number | null;
  backend: 'gpu' | 'cpu' | null;
}

type EntryRow = Omit<AnalysisEntry, 'request'> & { requestJson: string };

const ENTRY_COLUMNS = `id, status, started_at_ms AS startedAtMs, ended_at_ms AS endedAtMs,
  software_version AS softwareVersion, request_json AS requestJson`;
const ENTRIES_WITH_RESULTS = 'analyses LEFT JOIN analysis_results ON analysis_id = id';

function withRawPath(request: AnalysisRequest, change: (path: string) => string): AnalysisRequest {
  const { source } = request;
  return source.kind === 'run' ? { ...request, source: { ...source, rawPath: change(source.rawPath) } } : request;
}

/**
 * The campaign's analyses. Results are only ever added. Several processes may write at once: each holds a lock
 * for as long as its analysis runs, which tells a running analysis from one whose process died.
 */
export class AnalysisStore {
  private readonly locks = new Map<number, FileLock>();
  private readonly histograms: HistogramTable;

  constructor(
    private readonly database: Database.Database,
    private readonly folder: CampaignFolder,
  ) {
    this.histograms = new HistogramTable(database, 'analysis_histograms');
  }

  /** Enters a running analysis, and returns its id. */
  begin(request: AnalysisRequest, softwareVersion: string): number {
    const insert = this.database.prepare(
      `INSERT INTO analyses (pipeline, status, started_at_ms, software_version, request_json)
       VALUES (?, 'running', ?, ?, ?)`,
    );
    // A raw file names its pipeline, which is known once it has been read.
    const pipeline = request.source.kind === 'run' ? 'unknown' : 'telescope';
    const requestJson = JSON.stringify(withRawPath(request, (path) => this.portable(path)));
    // One transaction, so that nobody sees the row before its lock is held.
    const enter = this.database.transaction(() => {
      const id = Number(insert.run(pipeline, Date.now(), softwareVersion, requestJson).lastInsertRowid);
      const lock = FileLock.acquire(this.lockPath(id));
      if (!lock) throw new Error(`${this.lockPath(id)} is held by another process`);
      this.locks.set(id, lock);
      return id;
    });
    return enter.immediate();
  }

  /** Stores the outcome, all or nothing. The snapshot's phase is final, and becomes the status. */
  async finish(id: number, snapshot: AnalysisSnapshot, histograms: HistogramSet): Promise<void> {
    try {
      const packed = await packHistograms(histograms);
      const write = this.database.transaction(() => {
        this.database
          .prepare('INSERT INTO analysis_results (analysis_id, snapshot_json) VALUES (?, ?)')
          .run(id, JSON.stringify(snapshot));
        this.histograms.insert(id, packed);
        this.database
          .prepare('UPDATE analyses SET pipeline = ?, status = ?, ended_at_ms = ? WHERE id = ?')
          .run(snapshot.pipeline, snapshot.phase, Date.now(), id);
      });
      write.immediate();
    } finally {
      this.locks.get(id)?.release();
      this.locks.delete(id);
      rmSync(this.lockPath(id), { force: true });
    }
  }

  /** Marks the analyses whose process died, and returns their ids. */
  markInterrupted(): number[] {
    const running = this.database.prepare<[], number>("SELECT id FROM analyses WHERE status = 'running'").pluck();
    const mark = this.database.prepare(
      "UPDATE analyses SET status = 'interrupted' WHERE id = ? AND status = 'running'",
    );
    return running.all().filter((id) => {
      const lock = FileLock.acquire(this.lockPath(id));
      if (!lock) return false;
      lock.release();
      rmSync(this.lockPath(id), { force: true });
      return mark.run(id).changes > 0;
    });
  }

  /** Newest first. */
  list(): AnalysisListing[] {
    return this.database
      .prepare<[], EntryRow & Pick<AnalysisListing, 'tracks' | 'backend'>>(
        `SELECT ${ENTRY_COLUMNS}, snapshot_json ->> '$.summary.tracks' AS tracks,
           snapshot_json ->> '$.trigger.backend.kind' AS backend
         FROM ${ENTRIES_WITH_RESULTS} ORDER BY id DESC`,
      )
      .all()
      .map(({ requestJson, ...row }) => ({ ...row, source: this.requestOf(requestJson).source }));
  }

  get(id: number): StoredAnalysis | undefined {
    const row = this.database
      .prepare<[number], EntryRow & { snapshotJson: string | null }>(
        `SELECT ${ENTRY_COLUMNS}, snapshot_json AS snapshotJson FROM ${ENTRIES_WITH_RESULTS} WHERE id = ?`,
      )
      .get(id);
    if (!row) return undefined;
    const { requestJson, snapshotJson, ...entry } = row;
    return {
      ...entry,
      request: this.requestOf(requestJson),
      snapshot: snapshotJson === null ? null : (JSON.parse(snapshotJson) as AnalysisSnapshot),
    };
  }

  histogramSpecs(id: number): HistogramSpec[] {
    return this.histograms.specs(id);
  }

  histogram(id: number, histogramId: string): Promise<Histogram | undefined> {
    return this.histograms.find(id, histogramId);
  }

  /** The campaign's own files are stored by their place within it. */
  private portable(path: string): string {
    const inner = relative(this.folder.root, path);
    const parts = inner.split(sep);
    return parts[0] === '..' || isAbsolute(inner) ? resolve(path) : parts.join('/');
  }

  private requestOf(json: string): AnalysisRequest {
    return withRawPath(JSON.parse(json) as AnalysisRequest, (path) => resolve(this.folder.root, path));
  }

  private lockPath(id: number): string {
    return this.folder.lock(`analysis-${id}`);
  }
}
