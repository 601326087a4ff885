import type Database from 'better-sqlite3';
import { InputError } from '../../common/errors.js';
import type { Note } from '../../common/logbook.js';

const UNCLAIMED_PLOT_MS = 24 * 3600 * 1000;
const PNG_SIGNATURE = Buffer.from([0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a]);

export interface NoteQuery {
  run?: number;
  fromMs?: number;
  toMs?: number;
  /** Found anywhere in the text, the names or a plot's title, whatever its case. */
  search?: string;
  handOversOnly?: boolean;
  limit: number;
}

/** What people have written, with the plots that they attached. */
export class LogbookStore {
  constructor(private readonly database: Database.Database) {
    // SQLite's own lower() knows only ASCII.
    database.function('folded', { deterministic: true }, (text: string) => text.normalize().toLowerCase());
  }

  /** Keeps a plot for a note that is about to be added. */
  addPlot(title: string, png: Buffer, atMs = Date.now()): number {
    if (!png.subarray(0, PNG_SIGNATURE.length).equals(PNG_SIGNATURE)) {
      throw new InputError(title, 'this is not a PNG image', 'Attach plots as PNG');
    }
    this.database.prepare('DELETE FROM note_plots WHERE note_id IS NULL AND at_ms < ?').run(atMs - UNCLAIMED_PLOT_MS);
    const insert = this.database.prepare('INSERT INTO note_plots (at_ms, title, png) VALUES (?, ?, ?)');
    return Number(insert.run(atMs, title, png).lastInsertRowid);
  }

  plot(id: number): Buffer | undefined {
    return this.database.prepare<[number], Buffer>('SELECT png FROM note_plots WHERE id = ?').pluck().get(id);
  }

  /** The note with all of its plots, or nothing. */
  add({ atMs, author, text, run, handedTo }: Omit<Note, 'id' | 'plots'>, plotIds: readonly number[] = []): number {
    const write = this.database.transaction(() => {
      const { lastInsertRowid } = this.database
        .prepare('INSERT INTO notes (at_ms, author, text, run, handed_to) VALUES (?, ?, ?, ?, ?)')
        .run(atMs, author, text, run, handedTo);
      const claim = this.database.prepare('UPDATE note_plots SET note_id = ? WHERE id = ? AND note_id IS NULL');
      const stray = plotIds.find((id) => claim.run(lastInsertRowid, id).changes === 0);
      if (stray === undefined) return Number(lastInsertRowid);
      throw new InputError(`plot ${stray}`, 'no such plot waits for a note', 'Upload it again');
    });
    return write.immediate();
  }

  /** The newest first. */
  list({ run, fromMs = 0, toMs = Number.MAX_SAFE_INTEGER, search = '', handOversOnly, limit }: NoteQuery): Note[] {
    return this.database
      .prepare<object, Omit<Note, 'plots'> & { plots: string }>(
        `SELECT id, at_ms AS atMs, author, text, run, handed_to AS handedTo,
           (SELECT json_group_array(json_object('id', id, 'title', title)) FROM note_plots WHERE note_id = notes.id) AS plots
         FROM notes
         WHERE at_ms BETWEEN @fromMs AND @toMs AND (@run IS NULL OR run = @run) AND (@all OR handed_to IS NOT NULL)
           AND (@search = '' OR instr(folded(concat_ws(' ', author, handed_to, text,
             (SELECT group_concat(title) FROM note_plots WHERE note_id = notes.id))), folded(@search)) > 0)
         ORDER BY at_ms DESC, id DESC LIMIT @limit`,
      )
      .all({ run: run ?? null, fromMs, toMs, search, all: Number(!handOversOnly), limit })
      .map((row) => ({ ...row, plots: JSON.parse(row.plots) as Note['plots'] }));
  }
}
