import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Geometry } from '../../../common/geometry/geometry.js';
import { withTablesOf } from '../../../common/geometry/plane-constants.js';
import {
  type AnalysisRequest,
  analysisRequestSchema,
  type AnalysisSnapshot,
  type Settings,
} from '../../../common/review/analysis.js';
import type { RunFigure } from '../../../common/runs/figures.js';
import { analysisOrigin, runOrigin } from '../../../common/review/origin.js';
import type { RunRecord } from '../../../common/runs/runs.js';
import { geometryOf, type Setup } from '../../../common/setup/setup.js';
import type { AlignmentReport } from '../../../common/planes/alignment.js';
import type { TrackingSummary } from '../../../common/planes/summary.js';
import { InputError } from '../../../common/text/errors.js';
import type { BackendIdentity } from '../../../common/trigger/trigger.js';
import { requestedSettings } from '../../analysis/analysis-settings.js';
import { type GeometryOptions, readGeometry } from '../../formats/corryvreckan/geometry.js';
import { readRunSummary } from '../../formats/raw/read-run.js';
import { AnalysisStore, type StoredAnalysis } from '../store/analysis-store.js';
import type { CampaignFolder } from '../store/campaign-folder.js';
import type { Connection } from '../store/connection.js';
import { HistogramTable } from '../store/histogram-table.js';
import { RunStore } from '../store/run-store.js';
import { SetupStore } from '../store/setup-store.js';

export interface ReanalysisListing {
  id: number;
  status: string;
  startedAtMs: number;
  description: string;
  /** Why its numbers are not what was asked for. */
  problem: string | null;
  figures: RunFigure[];
}

/** A run or an analysis that has ended. */
export interface StoredResult {
  /** With what it was made from: `Run 12, SIMULATION, 4.2 % sample`. */
  title: string;
  /** Likewise of its data, which are whole also if its numbers are those of a sample. */
  dataTitle: string;
  number: number;
  pipeline: string;
  figures: RunFigure[];
  histograms: HistogramTable;
  /** Of a pipeline with pixel planes. */
  summary: TrackingSummary | null;
  /** Likewise. Of a run, the one that it began with. */
  geometry: Geometry | null;
  /** The one that its numbers are from. */
  backend: BackendIdentity | undefined;
  /** The pipeline's, as far as they are known. */
  settings: Settings;
  /** Of an analysis. */
  snapshot: AnalysisSnapshot | null;
  /** Reads its data again. Throws if they are gone. */
  request(): AnalysisRequest;
}

/** Reads what a campaign has stored. It needs neither run control nor to own the folder. */
export class StoredResults {
  readonly analysisHistograms: HistogramTable;
  private readonly runs: RunStore;
  private readonly setups: SetupStore;
  private readonly analyses: AnalysisStore;

  constructor(
    private readonly database: Connection,
    private readonly folder: CampaignFolder,
  ) {
    this.analysisHistograms = new HistogramTable(database, 'analysis_histograms');
    this.runs = new RunStore(database);
    this.setups = new SetupStore(database);
    this.analyses = new AnalysisStore(database, folder);
  }

  /** `source` is `run/N` or `analysis/N`. */
  get(source: string): StoredResult {
    const [kind, digits] = source.split('/');
    const number = Number(digits);
    if (kind === 'run') {
      const record = this.run(number);
      const { acquisition } = record;
      const setup = this.firstSetupOf(number);
      const { pipeline } = setup;
      return {
        title: `Run ${number}, ${runOrigin(record, acquisition)}`,
        dataTitle: `Run ${number}, ${runOrigin(record, null)}`,
        number,
        pipeline: pipeline.kind,
        summary: acquisition?.summary ?? null,
        geometry: setup.planes.length > 0 ? geometryOf(setup) : null,
        backend: acquisition?.trigger?.backend,
        settings: pipeline.settings,
        figures: acquisition?.figures ?? [],
        histograms: this.runs.histograms,
        snapshot: null,
        request: () => analysisRequestSchema.parse({ source: { kind, run: number, rawPath: this.rawPathOf(number) } }),
      };
    }
    const { request, snapshot } = this.analysis(number);
    return {
      title: `Analysis ${number}, ${analysisOrigin(snapshot)}`,
      dataTitle: `Analysis ${number}, ${analysisOrigin({ ...snapshot, figures: [] })}`,
      number,
      pipeline: snapshot.pipeline,
      figures: snapshot.figures,
      summary: snapshot.summary,
      geometry: snapshot.geometry,
      backend: snapshot.trigger?.backend,
      settings: this.settingsOf({ id: number, request, snapshot }),
      histograms: this.analysisHistograms,
      snapshot,
      request: () => request,
    };
  }

  firstSetupOf(run: number): Setup {
    return this.setups.get(this.run(run).setupVersion)!.setup;
  }

  rawPathOf(run: number): string {
    const [file] = this.run(run).files;
    if (file === undefined) throw new InputError(`run ${run}`, 'it recorded nothing', 'Choose another run');
    const path = join(this.folder.root, file);
    if (existsSync(path)) return path;
    throw new InputError(`run ${run}`, `its raw file ${path} is missing`, 'Copy it back into the campaign folder');
  }

  /** With its masks, from `run/N` as it ended, `analysis/N`, `alignment/N`, `setup/N` or a Corryvreckan file. */
  geometry(origin: string, options?: GeometryOptions): Geometry {
    const [, kind, digits] = /^(run|analysis|alignment|setup)\/(\d{1,9})$/.exec(origin) ?? [];
    if (kind === undefined) return readGeometry(origin, options);
    const number = Number(digits);
    if (kind === 'alignment') return this.alignment(number);
    const setup = kind === 'run' ? this.lastSetupOf(number) : kind === 'setup' ? this.setup(number) : undefined;
    const geometry = setup ? geometryOf(setup) : this.analysis(number).snapshot.geometry;
    if (geometry?.planes.length) return geometry;
    throw new InputError(`${kind} ${number}`, 'it has no geometry of pixel planes', 'Choose one of a telescope');
  }

  /** The settings that an analysis ran with. Version 0.1 did not store those that a replay took from its run. */
  settingsOf({
    id,
    request,
    snapshot,
  }: {
    id: number;
    request: AnalysisRequest;
    snapshot: AnalysisSnapshot;
  }): Settings {
    if (snapshot.settings) return snapshot.settings;
    const run = this.reanalysisOf(id)?.run;
    return { ...(run !== undefined && this.firstSetupOf(run).pipeline.settings), ...requestedSettings(request) };
  }

  noteReanalysis(id: number, run: number, description: string): void {
    void this.database.writes.add(['INSERT OR REPLACE INTO reanalyses VALUES (?, ?, ?)', id, run, description]);
  }

  /** Undefined unless the analysis is a re-analysis of one of the campaign's runs. */
  reanalysisOf(analysisId: number): { run: number; description: string } | undefined {
    return this.database
      .prepare<[number], { run: number; description: string }>(
        'SELECT run, description FROM reanalyses WHERE analysis_id = ?',
      )
      .get(analysisId);
  }

  /** Of those that have ended well, which are the ones whose figures are indexed. */
  newestReanalysis(run: number): { id: number; description: string } | undefined {
    return this.database
      .prepare<[number], { id: number; description: string }>(
        `SELECT analysis_id AS id, description FROM reanalyses AS own
         WHERE run = ? AND EXISTS (SELECT 1 FROM run_figures WHERE id IN (SELECT id FROM figure_kinds)
                                   AND run = own.run AND analysis_id = own.analysis_id)
         ORDER BY analysis_id DESC`,
      )
      .get(run);
  }

  /** Oldest first. */
  reanalyses(run: number): ReanalysisListing[] {
    return this.database
      .prepare<[number], Omit<ReanalysisListing, 'figures'> & { figures: string | null }>(
        `SELECT id, status, started_at_ms AS startedAtMs, description, snapshot_json -> 'figures' AS figures,
           coalesce(snapshot_json ->> '$.error.message', snapshot_json ->> '$.alignment.reason') AS problem
         FROM reanalyses JOIN analyses ON id = analysis_id LEFT JOIN analysis_results USING (analysis_id)
         WHERE run = ? ORDER BY id`,
      )
      .all(run)
      .map((row) => ({ ...row, figures: JSON.parse(row.figures ?? '[]') as RunFigure[] }));
  }

  run(run: number): RunRecord {
    const record = this.runs.get(run);
    if (!record) throw new InputError(`run ${run}`, 'this campaign has none', '"beamdesk runs" lists them');
    if (record.status !== 'running') return record;
    throw new InputError(
      `run ${run}`,
      'it is still open',
      'Stop it first; if its engine died, "beamdesk runs" closes it',
    );
  }

  analysis(id: number): StoredAnalysis & { snapshot: AnalysisSnapshot } {
    const stored = this.analyses.get(id);
    if (!stored) throw new InputError(`analysis ${id}`, 'this campaign has none', '"beamdesk analyses" lists them');
    const { snapshot, status } = stored;
    if (snapshot && status !== 'failed') return { ...stored, snapshot };
    throw new InputError(`analysis ${id}`, `it has no result, being ${status}`, 'Choose one that has ended well');
  }

  private setup(version: number): Setup {
    const stored = this.setups.get(version);
    if (stored) return stored.setup;
    throw new InputError(`setup version ${version}`, 'this campaign has none', "Choose one from the setup's history");
  }

  private alignment(version: number): Geometry {
    const row = this.database
      .prepare<[number], { json: string; run: number | null }>(
        "SELECT report_json AS json, run FROM alignments WHERE version = ? AND status = 'converged'",
      )
      .get(version);
    if (!row) throw new InputError(`alignment ${version}`, 'there is none, or it failed', 'Choose one that converged');
    const { after } = JSON.parse(row.json) as AlignmentReport;
    const hasTables = row.run !== null && after.planes.some(({ calibration }) => calibration?.table);
    return hasTables ? withTablesOf(after, geometryOf(this.firstSetupOf(row.run!)).planes) : after;
  }

  /** Only the raw file holds the setups of a run that changed. */
  private lastSetupOf(run: number): Setup {
    const hasChanged = this.run(run).runEvents.some(({ kind }) => kind === 'setting' || kind === 'alignment');
    const changes = hasChanged ? readRunSummary(this.rawPathOf(run)).changes : [];
    return changes.at(-1)?.setup ?? this.firstSetupOf(run);
  }
}
