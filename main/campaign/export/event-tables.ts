import type { AnalysisRequest } from '../../../common/review/analysis.js';
import { figureValue } from '../../../common/runs/figures.js';
import type { AnalysisInput } from '../../analysis/analysis-input.js';
import { openAnalysisInput } from '../../analysis/open-input.js';
import { runPass } from '../../analysis/runner.js';
import { openBackend } from '../../dataplane/backends/open-backend.js';
import { unpackHits } from '../../formats/hit-packet.js';
import { type AddRow, type EventTable, type TableColumn, timeColumn } from '../../pipelines/event-table.js';
import type { Conditions } from '../../pipelines/pixel-planes.js';
import { softwareVersion } from '../../runtime/version.js';
import type { StoredResult } from '../review/stored-results.js';
import { openRows } from './row-writer.js';

interface Target {
  path: string;
  format: string;
  name: string;
}

/** Calls `fill` with the result's data and an open file; returns the notes for the user. */
async function exportRows(
  result: StoredResult,
  { path, format, name }: Target,
  columnsOf: (conditions: Conditions) => TableColumn[],
  fill: (input: AnalysisInput, add: AddRow, request: AnalysisRequest) => Promise<void> | void,
): Promise<{ count: number; notes: string[] }> {
  const request = result.request();
  const input = await openAnalysisInput(request);
  try {
    const conditions = input.conditions();
    const planes = conditions.geometry?.planes.map((plane) => plane.name);
    const attributes = { ...(planes && { planes }), source: result.title, software: `Beamdesk ${softwareVersion}` };
    const rows = await openRows(path, format, { name, columns: columnsOf(conditions), attributes });
    let count = 0;
    const add: AddRow = (row) => {
      rows.add(row);
      count++;
    };
    try {
      await fill(input, add, request);
    } finally {
      rows.close();
    }
    return { count, notes: input.notes };
  } finally {
    input.close?.();
  }
}

function hitColumns({ geometry, timing }: Conditions): TableColumn[] {
  const names = geometry!.planes.map(({ name }) => name);
  // Other names would not read back, or would run in a spreadsheet.
  const labels = names.every((name) => /^[\p{L}_][\p{L}\d_.-]*$/u.test(name)) ? names : undefined;
  return [
    { name: 'plane', type: '<B', labels },
    { name: 'column', type: '<H' },
    { name: 'row', type: '<H' },
    { name: 'charge', type: '<f' },
    timeColumn(timing),
  ];
}

/** Every pixel hit as it was decoded: masks and time offsets are the geometry's. */
export async function exportHits(result: StoredResult, target: Target): Promise<string[]> {
  const { count, notes } = await exportRows(result, target, hitColumns, (input, add) => {
    for (const bytes of input.hits!()) {
      for (const { plane, column, row, charge, time } of unpackHits(bytes)) add([plane, column, row, charge, time]);
    }
  });
  return [`${count} hits.`, ...notes];
}

/** Reconstructs the data again, on the CPU, with the conditions of the stored result. */
export async function exportEventTable(result: StoredResult, table: EventTable, target: Target): Promise<string[]> {
  const { snapshot, figures } = result;
  // A later fit that failed leaves an earlier one's constants in use, and then no warning.
  const isAligned =
    snapshot?.alignment && snapshot.pass > 0 && !snapshot.alarms.some(({ code }) => code === 'not-aligned');
  const aligned = isAligned ? snapshot.geometry! : undefined;
  const columns = (conditions: Conditions): TableColumn[] => table.columns(conditions);
  const { count, notes } = await exportRows(result, target, columns, async (input, add, { trigger: settings }) => {
    const pass = await input.createPass({ aligned, isDetailed: true });
    const backend = await openBackend('cpu');
    const read = table.createReader(pass.last, add);
    const onResults = (batch: Uint32Array, results: Uint32Array): void => {
      pass.onResults?.(batch, results);
      read(batch, results);
    };
    await runPass(pass, { backend, settings, onResults }).finally(() => backend.dispose());
  });
  const stored = figureValue(figures, table.countedBy) ?? count;
  const reasons = 'it used a GPU, left out data or was stopped early, or its files have changed';
  const difference = stored === count ? [] : [`The stored result has ${stored}: ${reasons}.`];
  return [`${count} ${target.name}.`, ...difference, ...notes];
}
