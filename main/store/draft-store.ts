import type Database from 'better-sqlite3';
import type { Draft, KeptDraft } from '../../common/editing.js';

/** Where the files that a draft names come from. */
export interface DraftSources {
  origin: string | null;
  folder: string | null;
  files: Record<string, string>;
}

/** Unsaved setups. They stay until they are saved or discarded, whatever happens to the window. */
export class DraftStore {
  constructor(private readonly database: Database.Database) {}

  keep({ id, baseVersion, text }: Draft, author: string): void {
    this.database
      .prepare(
        `INSERT INTO setup_drafts (id, base_version, text, author, changed_at_ms)
         VALUES (@id, @baseVersion, @text, @author, @nowMs)
         ON CONFLICT DO UPDATE SET base_version = @baseVersion, text = @text, author = @author, changed_at_ms = @nowMs`,
      )
      .run({ id, baseVersion, text, author, nowMs: Date.now() });
  }

  setSources(id: string, { origin, folder, files }: DraftSources): void {
    this.database
      .prepare('UPDATE setup_drafts SET origin = ?, folder = ?, files_json = ? WHERE id = ?')
      .run(origin, folder, JSON.stringify(files), id);
  }

  sources(id: string): DraftSources | undefined {
    const row = this.database
      .prepare<[string], Omit<DraftSources, 'files'> & { json: string }>(
        'SELECT origin, folder, files_json AS json FROM setup_drafts WHERE id = ?',
      )
      .get(id);
    return row && { origin: row.origin, folder: row.folder, files: JSON.parse(row.json) as Record<string, string> };
  }

  /** The last changed first. */
  list(): KeptDraft[] {
    return this.database
      .prepare<[], KeptDraft>(
        `SELECT id, base_version AS baseVersion, text, origin, author, changed_at_ms AS changedAtMs
         FROM setup_drafts ORDER BY changed_at_ms DESC`,
      )
      .all();
  }

  discard(id: string): void {
    this.database.prepare('DELETE FROM setup_drafts WHERE id = ?').run(id);
  }
}
