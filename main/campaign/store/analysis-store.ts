import { rmSync } from 'node:fs';
import type { HistogramSet, HistogramSpec } from '../../../common/histograms/histogram.js';
import type { AnalysisRequest, AnalysisSnapshot, AnalysisSource, Settings } from '../../../common/review/analysis.js';
import type { DisplayedEvent } from '../../../common/runs/event-display.js';
import { gpuApiOf } from '../../../common/trigger/backend-names.js';
import type { GpuApi } from '../../../common/trigger/trigger.js';
import { pipelineOf, requestedSettings, settingsText } from '../../analysis/analysis-settings.js';
import { analysisRemoval } from './analysis-removal.js';
import type { CampaignFolder } from './campaign-folder.js';
import type { Connection } from './connection.js';
import { FileLock } from './file-lock.js';
import { type Histogram, HistogramTable, packHistograms } from './histogram-table.js';
import { LargeTexts, withoutLargeTexts } from './large-texts.js';
import { withLocatedPaths, withPortablePaths } from './request-paths.js';
import { sampleEventInserts } from './sample-event-table.js';
import { Unwritten } from './unwritten.js';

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
  /** Null for a run whose raw file was never read. */
  pipeline: string | null;
  /** Its key settings and those that differ from the defaults: `momentum = 4GeV`. */
  settings: string;
  /** The run that it is a re-analysis of. */
  run: number | null;
  events: number | null;
  tracks: number | null;
  /** How its alignment ended; null without one, and if it had only hot pixels to mask or η to learn. */
  alignment: NonNullable<AnalysisSnapshot['alignment']>['status'] | null;
  /** What its numbers were made from: `out of step`, `no masks`. */
  marks: string[];
  /** Why it failed. */
  problem: string | null;
  backend: 'gpu' | 'cpu' | null;
  gpuApi: GpuApi | null;
}

type EntryRow = Omit<AnalysisEntry, 'request'> & { requestJson: string };
type ListingRow = EntryRow &
  Omit<AnalysisListing, 'source' | 'settings' | 'marks'> & { settingsJson: string | null; marksJson: string | null };

/** A raw file names its pipeline, which is known once it has been read. */
const UNREAD_PIPELINE = 'unknown';
const STORING_WAIT_MS = 60_000;

const ENTRY_COLUMNS = `id, status, started_at_ms AS startedAtMs, ended_at_ms AS endedAtMs,
  software_version AS softwareVersion, request_json AS requestJson`;
const ENTRIES_WITH_RESULTS = 'analyses LEFT JOIN analysis_results ON analysis_id = id';

/**
 * The campaign's analyses. Results are only ever added. Several processes may write at once: each holds a lock
 * for as long as its analysis runs, which tells a running analysis from one whose process died.
 */
export class AnalysisStore {
  private readonly locks = new Map<number, FileLock>();
  private readonly unwritten = new Unwritten<StoredAnalysis>();
  private readonly histograms: HistogramTable;
  private readonly texts: LargeTexts;

  constructor(
    private readonly database: Connection,
    private readonly folder: CampaignFolder,
  ) {
    this.histograms = new HistogramTable(database, 'analysis_histograms');
    this.texts = new LargeTexts(database);
  }

  /** Enters a running analysis, and returns its id. */
  begin(request: AnalysisRequest, softwareVersion: string): number {
    const id = this.reserveId();
    const pipeline = pipelineOf(request) ?? UNREAD_PIPELINE;
    const { json: requestJson, inserts } = this.texts.stringify(withPortablePaths(request, this.folder));
    const startedAtMs = Date.now();
    const written = this.database.writes.add(...inserts, [
      `INSERT INTO analyses (id, pipeline, status, started_at_ms, software_version, request_json)
       VALUES (?, ?, 'running', ?, ?, ?)`,
      ...[id, pipeline, startedAtMs, softwareVersion, requestJson],
    ]);
    const entry = { id, startedAtMs, endedAtMs: null, softwareVersion, request, snapshot: null };
    this.unwritten.keep(id, { ...entry, status: 'running' }, written);
    return id;
  }

  /** Stores the outcome, all or nothing. The snapshot's phase is final, and becomes the status. */
  async finish(
    id: number,
    snapshot: AnalysisSnapshot,
    histograms: HistogramSet,
    sampleEvents: readonly DisplayedEvent[] = [],
  ): Promise<void> {
    const update = 'UPDATE analyses SET pipeline = ?, status = ?, ended_at_ms = ? WHERE id = ?';
    const packed = await packHistograms(histograms);
    const { json, inserts } = this.texts.stringify(snapshot);
    const written = this.database.writes
      .add(
        ...inserts,
        ['INSERT INTO analysis_results (analysis_id, snapshot_json) VALUES (?, ?)', id, json],
        ...this.histograms.inserts(id, packed),
        ...sampleEventInserts(`analysis/${id}`, sampleEvents),
        [update, snapshot.pipeline || UNREAD_PIPELINE, snapshot.phase, Date.now(), id],
      )
      .finally(() => this.unlock(id));
    await this.untilWritten(written, `the result of analysis ${id}`);
  }

  /** Whether it may be removed is for the caller to say. */
  remove(id: number): Promise<void> {
    return this.untilWritten(this.database.writes.add(...analysisRemoval(id)), `to remove analysis ${id}`);
  }

  /** Marks the analyses whose process died, and returns their ids. */
  markInterrupted(): number[] {
    const running = this.database.prepare<[], number>("SELECT id FROM analyses WHERE status = 'running'").pluck();
    return running.all().filter((id) => {
      if (this.locks.has(id) || !this.lock(id)) return false;
      void this.database.writes
        .add(["UPDATE analyses SET status = 'interrupted' WHERE id = ? AND status = 'running'", id])
        .then(() => this.unlock(id));
      return true;
    });
  }

  /** Newest first. */
  list(): AnalysisListing[] {
    return this.database
      .prepare<[], ListingRow>(
        `SELECT ${ENTRY_COLUMNS}, nullif(pipeline, '${UNREAD_PIPELINE}') AS pipeline,
           snapshot_json -> 'settings' AS settingsJson,
           (SELECT run FROM reanalyses WHERE reanalyses.analysis_id = id) AS run,
           snapshot_json ->> '$.trigger.events' AS events,
           (SELECT value ->> 'value' FROM json_each(snapshot_json, '$.figures') WHERE value ->> 'id' = 'tracks') AS tracks,
           iif(snapshot_json ->> '$.alignment.onlyMasks' OR snapshot_json ->> '$.alignment.onlyEta', NULL,
               snapshot_json ->> '$.alignment.status') AS alignment,
           snapshot_json -> 'marks' AS marksJson,
           snapshot_json ->> '$.error.message' AS problem,
           snapshot_json ->> '$.trigger.backend.kind' AS backend,
           snapshot_json ->> '$.trigger.backend.api' AS gpuApi
         FROM ${ENTRIES_WITH_RESULTS} ORDER BY id DESC`,
      )
      .all()
      .map(({ requestJson, settingsJson, marksJson, ...row }) => {
        const request = this.requestOf(withoutLargeTexts(requestJson));
        const values = (JSON.parse(settingsJson ?? 'null') as Settings | null) ?? requestedSettings(request);
        const gpuApi = row.backend && gpuApiOf({ kind: row.backend, api: row.gpuApi ?? undefined });
        return {
          ...row,
          gpuApi,
          marks: JSON.parse(marksJson ?? '[]') as string[],
          source: request.source,
          settings: settingsText(row.pipeline, request.source.kind, values),
        };
      });
  }

  get(id: number): StoredAnalysis | undefined {
    const row = this.database
      .prepare<[number], EntryRow & { snapshotJson: string | null }>(
        `SELECT ${ENTRY_COLUMNS}, snapshot_json AS snapshotJson FROM ${ENTRIES_WITH_RESULTS} WHERE id = ?`,
      )
      .get(id);
    if (!row) return this.unwritten.get(id);
    const { requestJson, snapshotJson, ...entry } = row;
    return {
      ...entry,
      request: this.requestOf(this.texts.parse(requestJson)),
      snapshot: snapshotJson === null ? null : (this.texts.parse(snapshotJson) as AnalysisSnapshot),
    };
  }

  histogramSpecs(id: number): HistogramSpec[] {
    return this.histograms.specs(id);
  }

  histogram(id: number, histogramId: string): Promise<Histogram | undefined> {
    return this.histograms.find(id, histogramId);
  }

  private async untilWritten(written: Promise<boolean>, what: string): Promise<void> {
    const { writes } = this.database;
    if (!(await writes.caughtUp(STORING_WAIT_MS))) {
      throw new Error(`${writes.failure?.message ?? 'the disk is too slow'}; it is tried again while the engine runs`);
    }
    if (!(await written)) throw new Error(`the database refused ${what}`);
  }

  /** A number belongs to whoever holds its lock, until its row is written. So no process waits for another. */
  private reserveId(): number {
    const lastId = (): number =>
      this.database.prepare<[], number>("SELECT seq FROM sqlite_sequence WHERE name = 'analyses'").pluck().get() ?? 0;
    for (let id = lastId() + 1; ; id++) {
      if (this.locks.has(id) || !this.lock(id)) continue;
      if (id > lastId()) return id;
      this.unlock(id);
    }
  }

  private lock(id: number): boolean {
    const lock = FileLock.acquire(this.lockPath(id));
    if (lock) this.locks.set(id, lock);
    return lock !== null;
  }

  private unlock(id: number): void {
    this.locks.get(id)?.release();
    this.locks.delete(id);
    try {
      rmSync(this.lockPath(id), { force: true });
    } catch {
      // A lock's file that is left behind does no harm.
    }
  }

  private requestOf(stored: unknown): AnalysisRequest {
    return withLocatedPaths(stored as AnalysisRequest, this.folder);
  }

  private lockPath(id: number): string {
    return this.folder.lock(`analysis-${id}`);
  }
}
