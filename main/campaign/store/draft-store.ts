import type { Draft, KeptDraft } from '../../../common/setup/editing.js';
import type { Connection } from './connection.js';

/** Where the files that a draft names come from. */
export interface DraftSources {
  origin: string | null;
  folder: string | null;
  files: Record<string, string>;
}

/** Unsaved setups. They stay until they are saved or discarded, whatever happens to the window. */
export class DraftStore {
  constructor(private readonly database: Connection) {}

  keep({ id, baseVersion, text }: Draft, author: string): void {
    void this.database.writes.add([
      `INSERT INTO setup_drafts (id, base_version, text, author, changed_at_ms)
       VALUES (@id, @baseVersion, @text, @author, @nowMs)
       ON CONFLICT DO UPDATE SET base_version = @baseVersion, text = @text, author = @author, changed_at_ms = @nowMs`,
      { id, baseVersion, text, author, nowMs: Date.now() },
    ]);
  }

  setSources(id: string, { origin, folder, files }: DraftSources): void {
    const update = 'UPDATE setup_drafts SET origin = ?, folder = ?, files_json = ? WHERE id = ?';
    void this.database.writes.add([update, origin, folder, JSON.stringify(files), id]);
  }

  /** Keeps the files attached before, also those that still wait to be written. */
  attach(id: string, name: string, text: string): void {
    const update = 'UPDATE setup_drafts SET files_json = json_patch(files_json, ?) WHERE id = ?';
    void this.database.writes.add([update, JSON.stringify({ [name]: text }), id]);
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
    void this.database.writes.add(['DELETE FROM setup_drafts WHERE id = ?', id]);
  }
}
