import type { AlignmentVersion, SetupVersion } from '../../../common/runs/runs.js';
import type { Setup } from '../../../common/setup/setup.js';
import { withNewerSettings } from '../../setup/older-setups.js';
import { type Connection, idCounter } from './connection.js';
import { LargeTexts } from './large-texts.js';
import { Unwritten } from './unwritten.js';

export interface StoredSetup extends SetupVersion {
  setup: Setup;
}

const VERSION_COLUMNS = 'version, name, created_at_ms AS createdAtMs, author, note';

/** Every setup that the campaign has had, and every alignment. Versions are only ever added. */
export class SetupStore {
  private readonly nextVersion: () => number;
  private readonly nextAlignment: () => number;
  private readonly texts: LargeTexts;
  /** Oldest first. Run control goes on with these while the database is held. */
  private readonly unwritten = new Unwritten<StoredSetup>();

  constructor(private readonly database: Connection) {
    this.texts = new LargeTexts(database);
    this.nextVersion = idCounter(database, 'setup_versions', 'version');
    this.nextAlignment = idCounter(database, 'alignments', 'version');
  }

  add(setup: Setup, author: string, note: string): StoredSetup {
    const { stored, written } = this.insert(setup, author, note, false);
    this.unwritten.keep(stored.version, stored, written);
    return stored;
  }

  /** The version of a setup that was found in a raw file. One that is new does not displace the setup in use. */
  async versionOfRecorded(setup: Setup, run: number): Promise<number> {
    const known = this.database
      .prepare<[string, string], number>('SELECT version FROM setup_versions WHERE name = ? AND setup_json = ?')
      .pluck()
      .get(setup.name, this.texts.stringify(setup).json);
    if (known !== undefined) return known;
    const { stored, written } = this.insert(setup, 'rebuild', `from the raw file of run ${run}`, true);
    // The next run probably has the same one, and must find it.
    await written;
    return stored.version;
  }

  /** The setup that was in use last. */
  latest(): StoredSetup | undefined {
    if (this.unwritten.values.length > 0) return this.unwritten.values.at(-1);
    const version = this.database
      .prepare<[], number>('SELECT version FROM setup_versions ORDER BY is_rebuilt, version DESC LIMIT 1')
      .pluck()
      .get();
    return version === undefined ? undefined : this.get(version);
  }

  get(version: number): StoredSetup | undefined {
    if (this.unwritten.get(version)) return this.unwritten.get(version);
    const row = this.database
      .prepare<[number], SetupVersion & { json: string }>(
        `SELECT ${VERSION_COLUMNS}, setup_json AS json FROM setup_versions WHERE version = ?`,
      )
      .get(version);
    if (!row) return undefined;
    const { json, ...entry } = row;
    return { ...entry, setup: withNewerSettings(this.texts.parse(json) as Setup) };
  }

  /** Those after a version, or all. Newest first. */
  list(afterVersion = 0): SetupVersion[] {
    const written = this.database
      .prepare<[number], SetupVersion>(`SELECT ${VERSION_COLUMNS} FROM setup_versions WHERE version > ?`)
      .all(afterVersion)
      .filter(({ version }) => !this.unwritten.get(version));
    const unwritten = this.unwritten.values
      .filter(({ version }) => version > afterVersion)
      .map(({ version, name, createdAtMs, author, note }) => ({ version, name, createdAtMs, author, note }));
    return [...written, ...unwritten].sort((a, b) => b.version - a.version);
  }

  addAlignment({ author, setupName, run, report }: Omit<AlignmentVersion, 'version' | 'createdAtMs'>): number {
    const version = this.nextAlignment();
    void this.database.writes.add([
      `INSERT INTO alignments (version, created_at_ms, author, setup_name, run, status, report_json)
       VALUES (?, ?, ?, ?, ?, ?, ?)`,
      ...[version, Date.now(), author, setupName, run, report.status, JSON.stringify(report)],
    ]);
    return version;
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

  private insert(
    setup: Setup,
    author: string,
    note: string,
    isRebuilt: boolean,
  ): { stored: StoredSetup; written: Promise<boolean> } {
    const [version, createdAtMs] = [this.nextVersion(), Date.now()];
    const { json, inserts } = this.texts.stringify(setup);
    const written = this.database.writes.add(...inserts, [
      `INSERT INTO setup_versions (version, name, created_at_ms, author, note, is_rebuilt, setup_json)
       VALUES (?, ?, ?, ?, ?, ?, ?)`,
      ...[version, setup.name, createdAtMs, author, note, Number(isRebuilt), json],
    ]);
    // Exactly as it will be read back.
    return {
      stored: {
        version,
        name: setup.name,
        createdAtMs,
        author,
        note,
        setup: JSON.parse(JSON.stringify(setup)) as Setup,
      },
      written,
    };
  }
}
