import type { RunFigure } from '../../../common/runs/figures.js';
import { type ExportRequest, type RunRow, runSearchSchema } from '../../../common/review/review.js';
import { type Cell, columnName, type Table } from '../../../common/text/table.js';
import type { RunTable } from '../review/run-table.js';
import type { Connection } from '../store/connection.js';

const isoTime = (atMs: number | null): string | null => (atMs === null ? null : new Date(atMs).toISOString());

function resultsText({ reanalysis, flags }: RunRow): string {
  if (reanalysis) return `analysis ${reanalysis.id}: ${reanalysis.description}`;
  return flags.includes('sampled') ? 'online, of a sample' : 'online';
}

/** The runs that match, oldest first, with every result and every setting that has ever changed. */
export async function runsTable(runs: RunTable, { search, results }: ExportRequest): Promise<Table> {
  const quantities = (await runs.quantities.list()).filter(({ kind, hasChanged }) => kind !== 'run' && hasChanged);
  const query = runSearchSchema.parse({ search, results, descending: false });
  const { rows } = await runs.search({ ...query, limit: Infinity, quantities: quantities.map(({ name }) => name) });
  const fixed = ['run', 'status', 'tag', 'comment', 'mode', 'setup', 'setup_version', 'started_at', 'ended_at'];
  const counts = ['flags', 'problem', 'bytes', 'lost_packets', 'built_events'];
  const withErrors = [...quantities.keys()].filter((position) => rows.some(({ intervals }) => intervals[position]));
  return {
    columns: [
      ...fixed,
      ...counts,
      ...quantities.map(({ name, unit }) => columnName(name, unit)),
      ...withErrors.flatMap((position) => {
        const { name, unit } = quantities[position];
        return [columnName(`${name} low`, unit), columnName(`${name} high`, unit)];
      }),
      'results',
    ],
    rows: rows.map((row): Cell[] => [
      ...[row.run, row.status, row.tag, row.comment, row.mode, row.setupName, row.setupVersion],
      ...[isoTime(row.startedAtMs), isoTime(row.endedAtMs), row.flags.join(' '), row.problem],
      ...[row.bytes, row.lostPackets, row.events, ...row.values],
      ...withErrors.flatMap((position) => row.intervals[position] ?? [null, null]),
      resultsText(row),
    ]),
  };
}

/** The logbook's texts, oldest first. */
export function notesTable(database: Connection): Table {
  const notes = database.prepare<[], [number, ...Cell[]]>(
    'SELECT at_ms, author, run, handed_to, text FROM notes ORDER BY id',
  );
  return {
    columns: ['at', 'author', 'run', 'handed_to', 'text'],
    rows: notes
      .raw()
      .all()
      .map(([atMs, ...cells]) => [isoTime(atMs), ...cells]),
  };
}

export function figuresTable(figures: readonly RunFigure[], origin: string): Table {
  return {
    columns: ['id', 'title', 'value', 'unit', 'low', 'high', 'basis', 'origin'],
    rows: figures.map(({ id, title, value, unit, interval, basis }) => [
      id,
      title,
      value,
      unit,
      ...(interval ?? [null, null]),
      basis ?? null,
      origin,
    ]),
  };
}
