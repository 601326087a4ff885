import type Database from 'better-sqlite3';
import type { AlignmentVersion, SetupVersion } from '../../common/runs.js';
import type { Setup } from '../../common/setup.js';

export interface StoredSetup extends SetupVersion {
  setup: Setup;
}

const VERSION_COLUMNS = 'version, name, created_at_ms AS createdAtMs, author, note';

/** Every setup that the campaign has had, and every alignment. Versions are only ever added. */
export class SetupStore {
  constructor(private readonly database: Database.Database) {}

  add(setup: Setup, author: string, note: string): StoredSetup {
    return this.get(this.insert(setup, author, note, false))!;
  }

  /** The version of a setup that was found in a raw file. One that is new does not displace the setup in use. */
  versionOfRecorded(setup: Setup, run: number): number {
    const known = this.database
      .prepare<[string, string], number>('SELECT version FROM setup_versions WHERE name = ? AND setup_json = ?')
      .pluck()
      .get(setup.name, JSON.stringify(setup));
    return known ?? this.insert(setup, 'rebuild', `from the raw file of run ${run}`, true);
  }

  /** The setup that was in use last. */
  latest(): StoredSetup | undefined {
    const version = this.database
      .prepare<[], number>('SELECT version FROM setup_versions ORDER BY is_rebuilt, version DESC LIMIT 1')
      .pluck()
      .get();
    return version === undefined ? undefined : this.get(version);
  }

  get(version: number): StoredSetup | undefined {
    const row = this.database
      .prepare<[number], SetupVersion & { json: string }>(
        `SELECT ${VERSION_COLUMNS}, setup_json AS json FROM setup_versions WHERE version = ?`,
      )
      .get(version);
    if (!row) return undefined;
    const { json, ...entry } = row;
    return { ...entry, setup: JSON.parse(json) as Setup };
  }

  /** Newest first. */
  list(): SetupVersion[] {
    return this.database
      .prepare<[], SetupVersion>(`SELECT ${VERSION_COLUMNS} FROM setup_versions ORDER BY version DESC`)
      .all();
  }

  addAlignment({ author, setupName, run, report }: Omit<AlignmentVersion, 'version' | 'createdAtMs'>): number {
    const { lastInsertRowid } = this.database
      .prepare(
        'INSERT INTO alignments (created_at_ms, author, setup_name, run, status, report_json) VALUES (?, ?, ?, ?, ?, ?)',
      )
      .run(Date.now(), author, setupName, run, report.status, JSON.stringify(report));
    return Number(lastInsertRowid);
  }

  /** Newest first. */
  alignments(setupName: string): AlignmentVersion[] {
    return this.database
      .prepare<[string], Omit<AlignmentVersion, 'report'> & { json: string }>(
        `SELECT version, created_at_ms AS createdAtMs, author, setup_name AS setupName, run, report_json AS json
         FROM alignments WHERE setup_name = ? ORDER BY version DESC`,
      )
      .all(setupName)
      .map(({ json, ...entry }) => ({ ...entry, report: JSON.parse(json) as AlignmentVersion['report'] }));
  }

  private insert(setup: Setup, author: string, note: string, isRebuilt: boolean): number {
    const { lastInsertRowid } = this.database
      .prepare(
        'INSERT INTO setup_versions (name, created_at_ms, author, note, is_rebuilt, setup_json) VALUES (?, ?, ?, ?, ?, ?)',
      )
      .run(setup.name, Date.now(), author, note, Number(isRebuilt), JSON.stringify(setup));
    return Number(lastInsertRowid);
  }
}
