import { setImmediate as nextTurn } from 'node:timers/promises';
import type { AnalysisRequest, RunSource } from '../../../common/review/analysis.js';
import type { Geometry } from '../../../common/geometry/geometry.js';
import type { Quantity, QuantityValue } from '../../../common/review/review.js';
import type { Setup } from '../../../common/setup/setup.js';
import { listParameters } from '../../setup/parameters.js';
import type { Statement } from '../store/changes.js';
import type { Connection } from '../store/connection.js';
import { SetupStore } from '../store/setup-store.js';
import { reanalysedSetup } from './reanalysed-setup.js';

/** So that other queries get their turn. */
const TURN_MS = 100;
const WRITE_WAIT_MS = 5000;
const INSERT = 'INSERT OR IGNORE INTO setting_changes VALUES (?, ?, ?, ?)';
const AXES = ['x', 'y', 'z'];

type Settings = Map<string, { value: QuantityValue; unit: string }>;

/** Each number of a list is a setting of its own, such as `dut.orientation.y`. */
function settingsOf(setup: Setup): Settings {
  const settings: Settings = new Map();
  for (const { path, value, unit = '' } of listParameters(setup)) {
    if (!Array.isArray(value)) settings.set(path, { value: typeof value === 'boolean' ? String(value) : value, unit });
    else if (value.length > AXES.length || typeof value[0] !== 'number')
      settings.set(path, { value: value.join(), unit });
    else value.forEach((item, axis) => settings.set(`${path}.${AXES[axis]}`, { value: item, unit }));
  }
  return settings;
}

function differences(before: Settings, after: Settings): [path: string, value: QuantityValue, unit: string][] {
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((path) => {
    const { value = null, unit = '' } = after.get(path) ?? {};
    return value === (before.get(path)?.value ?? null) ? [] : [[path, value, unit]];
  });
}

/** Every setting of every setup version and re-analysis, where SQL can reach it. */
export class SettingIndex {
  private updating: Promise<void> | undefined;

  constructor(private readonly database: Connection) {}

  /** Reads the versions and re-analyses that are new since the last call. */
  update(): Promise<void> {
    return (this.updating ??= this.readNewVersions()
      .then(() => this.readNewReanalyses())
      .finally(() => (this.updating = undefined)));
  }

  /** Those that ever changed come first. */
  list(): (Quantity & { hasChanged: boolean })[] {
    return this.database
      .prepare<[], { name: string; unit: string; values: number }>(
        `SELECT path AS name, max(unit) AS unit, count(DISTINCT value) AS "values"
         FROM (SELECT path, value, unit FROM setting_changes UNION ALL SELECT path, value, unit FROM reanalysis_settings)
         WHERE path != '' GROUP BY path HAVING count(value) > 0 ORDER BY count(DISTINCT value) < 2, path`,
      )
      .all()
      .map(({ name, unit, values }) => ({ name, title: name, unit, kind: 'setting', hasChanged: values > 1 }));
  }

  private async readNewVersions(): Promise<void> {
    const { database } = this;
    await this.untilWritten();
    const unread = database
      .prepare<[], number>(
        `SELECT version FROM setup_versions
         WHERE version > (SELECT ifnull(max(version), 0) FROM setting_changes WHERE path = '') ORDER BY version DESC`,
      )
      .pluck()
      .all();
    if (unread.length === 0) return;
    const setups = new SetupStore(database);
    const before = database
      .prepare<[number], { path: string; value: QuantityValue; unit: string }>(
        "SELECT path, value, unit, max(version) FROM setting_changes WHERE path != '' AND version < ? GROUP BY path",
      )
      .all(unread.at(-1)!);
    let previous: Settings = new Map(before.map(({ path, value, unit }) => [path, { value, unit }]));
    while (unread.length > 0) {
      const statements: Statement[] = [];
      for (const endMs = performance.now() + TURN_MS; unread.length > 0 && performance.now() < endMs;) {
        const version = unread.pop()!;
        const settings = settingsOf(setups.get(version)!.setup);
        for (const [path, value, unit] of differences(previous, settings))
          statements.push([INSERT, path, version, value, unit]);
        statements.push([INSERT, '', version, null, '']);
        previous = settings;
      }
      void database.writes.add(...statements);
      await this.untilWritten();
      await nextTurn();
    }
  }

  /** Those that have ended well, which are the ones whose figures are indexed. */
  private async readNewReanalyses(): Promise<void> {
    const { database } = this;
    const unread = database
      .prepare<[], { id: number; run: number; version: number }>(
        `SELECT analysis_id AS id, run, setup_version AS version FROM reanalyses AS own JOIN runs USING (run)
         WHERE NOT EXISTS (SELECT 1 FROM reanalysis_settings WHERE path = '' AND run = own.run AND analysis_id = own.analysis_id)
           AND EXISTS (SELECT 1 FROM run_figures WHERE id IN (SELECT id FROM figure_kinds)
                       AND run = own.run AND analysis_id = own.analysis_id)`,
      )
      .all();
    const setups = new SetupStore(database);
    for (const { id, run, version } of unread) {
      const { request, geometry } = database
        .prepare<[number], { request: string; geometry: string }>(
          `SELECT request_json AS request, snapshot_json -> 'geometry' AS geometry
           FROM analyses JOIN analysis_results ON analysis_id = id WHERE id = ?`,
        )
        .get(id)!;
      const recorded = setups.get(version)!.setup;
      const { source } = JSON.parse(request) as AnalysisRequest;
      const used = reanalysedSetup(recorded, source as RunSource, JSON.parse(geometry) as Geometry | null);
      const rows = [...differences(settingsOf(recorded), settingsOf(used)), ['', null, ''] as const];
      const insert = 'INSERT OR IGNORE INTO reanalysis_settings VALUES (?, ?, ?, ?, ?)';
      void database.writes.add(...rows.map(([path, value, unit]): Statement => [insert, path, run, id, value, unit]));
      await this.untilWritten();
      await nextTurn();
    }
  }

  private async untilWritten(): Promise<void> {
    const { writes } = this.database;
    if (await writes.caughtUp(WRITE_WAIT_MS)) return;
    throw new Error(`The newest settings cannot be indexed (${writes.failure?.message}). Search without them for now.`);
  }
}
