import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, parse } from 'node:path';
import { zipSync } from 'fflate';
import type { Geometry } from '../../../common/geometry/geometry.js';
import { histogramLines } from '../../../common/histograms/histogram-export.js';
import type { WholeHistogram } from '../../../common/histograms/histogram-view.js';
import type { HistogramSpec } from '../../../common/histograms/histogram.js';
import { readWhole } from '../../../common/histograms/whole-histogram.js';
import { EXPORT_FORMATS, type ExportRequest } from '../../../common/review/review.js';
import { InputError } from '../../../common/text/errors.js';
import { closestWord } from '../../../common/text/suggest.js';
import { type TableFormat, tableLines } from '../../../common/text/table.js';
import { provenanceOf } from '../../analysis/tables/row-writer.js';
import { writeGeometry } from '../../formats/corryvreckan/geometry.js';
import { writeHistograms } from '../../formats/root/writing/histogram-writer.js';
import { writeLines } from '../../formats/text-writer.js';
import { suggestion } from '../../formats/toml/problems.js';
import { definitionOf } from '../../pipelines/definitions.js';
import { writeReport } from '../report/write-report.js';
import { RunTable } from '../review/run-table.js';
import { type StoredResult, StoredResults } from '../review/stored-results.js';
import type { CampaignFolder } from '../store/campaign-folder.js';
import { connectionTo } from '../store/connection.js';
import { openDatabase } from '../store/database.js';
import { exportEvents } from './eudaq-events.js';
import { exportEventTable, exportHits } from './event-tables.js';
import { exportFormats } from './export-kinds.js';
import { writePlot } from './plot-file.js';
import { figuresTable, notesTable, runsTable } from './tables.js';

/** Without an id, all that are shown. */
function specsOf({ histograms, number, title }: StoredResult, id: string | undefined): HistogramSpec[] {
  const specs = histograms.specs(number).filter((spec) => !spec.hidden);
  if (specs.length === 0) throw new InputError(title, 'no histograms were stored', 'Re-analyse it, and export that');
  if (id === undefined) return specs;
  const ids = specs.map((spec) => spec.id);
  if (ids.includes(id)) return [specs[ids.indexOf(id)]];
  const guess = closestWord(id, ids);
  const problem = id === '' ? 'name a histogram with --id' : `there is no histogram "${id}"`;
  throw new InputError(title, problem, guess ? `Try ${guess}` : `Use one of ${ids.join(', ')}`);
}

async function read({ histograms, number }: StoredResult, spec: HistogramSpec): Promise<WholeHistogram> {
  return (await readWhole((id) => histograms.find(number, id), spec.id))!;
}

function writeZippedGeometry(geometry: Geometry, path: string): void {
  const folder = mkdtempSync(join(dirname(path), 'geometry-'));
  try {
    writeGeometry(geometry, join(folder, `${parse(path).name}.conf`));
    const files = readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))] as const);
    writeFileSync(path, zipSync(Object.fromEntries(files)));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function writeOfSource(stored: StoredResults, request: ExportRequest, path: string): Promise<string[]> {
  const { what, format, source, id, log = false } = request;
  if (source === undefined)
    throw new InputError(what, 'no run or analysis is named', 'Name one, as run/12 or analysis/7');
  if (source.startsWith('scan/'))
    throw new InputError(source, `a scan has no ${what} to export`, 'Export its report, or name one of its runs');
  const result = stored.get(source);
  const { title, planes, tables = {} } = definitionOf(result.pipeline);
  const isOffered = ['hits', 'geometry'].includes(what)
    ? planes
    : Object.hasOwn({ ...EXPORT_FORMATS, ...tables }, what);
  if (!isOffered) {
    const remedy = `Export its ${[...Object.keys(tables), 'results'].join(', ')} or histograms`;
    throw new InputError(result.title, `its pipeline (${title}) has no ${what} to export`, remedy);
  }
  const target = { path, format, name: what };
  if (Object.hasOwn(tables, what)) return exportEventTable(result, tables[what], target);
  if (what === 'events') return exportEvents(result, path);
  if (what === 'hits') return exportHits(result, target);
  if (what === 'geometry') (format === 'zip' ? writeZippedGeometry : writeGeometry)(stored.geometry(source), path);
  if (what === 'results')
    writeLines(path, tableLines(figuresTable(result.figures, result.title), format as TableFormat));
  if (what === 'histograms') {
    const histograms = await Promise.all(specsOf(result, id).map((spec) => read(result, spec)));
    if (format === 'root') writeHistograms(path, histograms, provenanceOf(result.title, result.geometry));
    else writeLines(path, histogramLines(histograms, format as TableFormat, result.title));
  }
  if (what === 'plot') {
    const [spec] = specsOf(result, id ?? '');
    await writePlot(result, await read(result, spec), { path, format, log });
  }
  return [];
}

/**
 * Writes `path`, and for a geometry its masks beside it. Returns what the user should know. It only reads the campaign,
 * but keeps its thread busy for long: never call it on the control thread.
 */
export async function writeExport(folder: CampaignFolder, request: ExportRequest, path: string): Promise<string[]> {
  const { what, format } = request;
  const formats = exportFormats().get(what);
  if (!formats) throw new InputError(what, 'there is no such export', suggestion(what, [...exportFormats().keys()]));
  if (!formats.includes(format))
    throw new InputError(what, `there is no export as ${format}`, `Use ${formats.join(' or ')}`);
  const opened = openDatabase(folder);
  const database = connectionTo(opened);
  try {
    const stored = new StoredResults(database, folder);
    if (what === 'report') return await writeReport(database, stored, request, path).then(() => []);
    if (what !== 'runs' && what !== 'notes') return await writeOfSource(stored, request, path);
    const table = what === 'runs' ? await runsTable(new RunTable(database), request) : notesTable(database);
    writeLines(path, tableLines(table, format as TableFormat));
    return [];
  } finally {
    database.writes.close();
    opened.close();
  }
}
