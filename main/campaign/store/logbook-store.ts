import { InputError } from '../../../common/text/errors.js';
import type { Note } from '../../../common/logbook/logbook.js';
import type { Statement } from './changes.js';
import { type Connection, idCounter } from './connection.js';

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
  private readonly nextNoteId: () => number;
  private readonly nextPlotId: () => number;
  /** By notes that are not written yet. */
  private readonly claimedPlots = new Set<number>();

  constructor(private readonly database: Connection) {
    this.nextNoteId = idCounter(database, 'notes');
    this.nextPlotId = idCounter(database, 'note_plots');
  }

  /** Keeps a plot for a note that is about to be added. */
  addPlot(title: string, png: Buffer, atMs = Date.now()): number {
    if (!png.subarray(0, PNG_SIGNATURE.length).equals(PNG_SIGNATURE)) {
      throw new InputError(title, 'this is not a PNG image', 'Attach plots as PNG');
    }
    const id = this.nextPlotId();
    void this.database.writes.add(
      ['DELETE FROM note_plots WHERE note_id IS NULL AND at_ms < ?', atMs - UNCLAIMED_PLOT_MS],
      ['INSERT INTO note_plots (id, at_ms, title, png) VALUES (?, ?, ?, ?)', id, atMs, title, png],
    );
    return id;
  }

  plot(id: number): Buffer | undefined {
    return this.database.prepare<[number], Buffer>('SELECT png FROM note_plots WHERE id = ?').pluck().get(id);
  }

  /** The note with all of its plots, or nothing. */
  add({ atMs, author, text, run, handedTo }: Omit<Note, 'id' | 'plots'>, plotIds: readonly number[] = []): number {
    const waits = this.database.prepare('SELECT 1 FROM note_plots WHERE id = ? AND note_id IS NULL');
    const stray = plotIds.find(
      (plot, at) => !waits.get(plot) || this.claimedPlots.has(plot) || plotIds.indexOf(plot) < at,
    );
    if (stray !== undefined) throw new InputError(`plot ${stray}`, 'no such plot waits for a note', 'Upload it again');
    const id = this.nextNoteId();
    const insert = 'INSERT INTO notes (id, at_ms, author, text, run, handed_to) VALUES (?, ?, ?, ?, ?, ?)';
    const claims = plotIds.map((plot): Statement => ['UPDATE note_plots SET note_id = ? WHERE id = ?', id, plot]);
    for (const plot of plotIds) this.claimedPlots.add(plot);
    void this.database.writes
      .add([insert, id, atMs, author, text, run, handedTo], ...claims)
      .then(() => plotIds.forEach((plot) => this.claimedPlots.delete(plot)));
    return id;
  }

  /** The newest first. */
  list({ run, fromMs = 0, toMs = Number.MAX_SAFE_INTEGER, search = '', handOversOnly, limit }: NoteQuery): Note[] {
    return this.database
      .prepare<object, Omit<Note, 'plots'> & { plots: string }>(
        `SELECT id, at_ms AS atMs, author, text, run, handed_to AS handedTo,
           (SELECT json_group_array(json_object('id', id, 'title', title)) FROM note_plots WHERE note_id = notes.id) AS plots
         FROM notes
         WHERE at_ms BETWEEN @fromMs AND @toMs AND (@run IS NULL OR run = @run) AND (@all OR handed_to IS NOT NULL)
           AND (@search = '' OR instr(fold(concat_ws(' ', author, handed_to, text,
             (SELECT group_concat(title) FROM note_plots WHERE note_id = notes.id))), fold(@search)) > 0)
         ORDER BY at_ms DESC, id DESC LIMIT @limit`,
      )
      .all({ run: run ?? null, fromMs, toMs, search, all: Number(!handOversOnly), limit })
      .map((row) => ({ ...row, plots: JSON.parse(row.plots) as Note['plots'] }));
  }
}
