import { isSameCalibration } from '../../../common/geometry/calibration.js';
import type { Geometry, Plane } from '../../../common/geometry/geometry.js';
import type { AnalysisRequest } from '../../../common/review/analysis.js';
import { figureValue } from '../../../common/runs/figures.js';
import { sum } from '../../../common/statistics/sum.js';
import type { AnalysisInput } from '../../analysis/analysis-input.js';
import { openAnalysisInput } from '../../analysis/open-input.js';
import { type RunnerOptions, runPass } from '../../analysis/runner.js';
import { openRows, provenanceOf, type TableTarget } from '../../analysis/tables/row-writer.js';
import { fineTimeNs } from '../../formats/fine-time.js';
import { unpackHits } from '../../formats/hit-packet.js';
import {
  type AddRow,
  checkTable,
  type EventTable,
  type TableColumn,
  type TableCount,
  planeColumn,
  timeColumn,
} from '../../pipelines/event-table.js';
import type { Conditions } from '../../pipelines/pixel-planes.js';
import type { StoredResult } from '../review/stored-results.js';
import { openBackendLike, reasonForDifference } from './stored-backend.js';

/** The geometry that an analysis ended with, where its input would now give another. */
function finalGeometry({ snapshot }: StoredResult, { source }: AnalysisRequest): Geometry | undefined {
  if (!snapshot?.geometry) return undefined;
  // Older analyses do not say. A later fit that failed left an earlier one's constants in use, and then no warning.
  const wasAligned =
    snapshot.alignment && snapshot.pass > 0 && !snapshot.alarms.some(({ code }) => code === 'not-aligned');
  // A geometry file may have been edited since.
  return source.kind === 'files' || (snapshot.isAligned ?? wasAligned) ? snapshot.geometry : undefined;
}

/** A re-analysis names its calibration files, which are read again. A count of rows would not show that they differ. */
function calibrationNotes({ geometry: stored }: StoredResult, { geometry }: Conditions): string[] {
  return (geometry?.planes ?? [])
    .filter(({ calibration }, index) => stored && !isSameCalibration(calibration, stored.planes[index].calibration))
    .map(
      ({ name }) => `The calibration file of ${name} has changed, so the charges are not those of the stored result.`,
    );
}

/** Calls `fill` with the result's data and an open file; returns the notes for the user. */
async function exportRows(
  result: StoredResult,
  target: TableTarget,
  columnsOf: (conditions: Conditions, input: AnalysisInput) => TableColumn[],
  fill: (input: AnalysisInput, add: AddRow, request: AnalysisRequest) => Promise<void> | void,
): Promise<{ count: number; notes: string[] }> {
  const request = result.request();
  const input = await openAnalysisInput(request);
  try {
    const conditions = input.conditions(finalGeometry(result, request));
    const rows = await openRows(target, columnsOf(conditions, input));
    let count = 0;
    const add: AddRow = (row) => {
      rows.add(row);
      count++;
    };
    try {
      await fill(input, add, request);
    } finally {
      rows.close(provenanceOf(result.dataTitle, conditions.geometry));
    }
    return { count, notes: input.notes };
  } finally {
    input.close?.();
  }
}

function hitColumns({ geometry, timing }: Conditions): TableColumn[] {
  return [
    planeColumn(geometry!),
    { name: 'column', type: '<H' },
    { name: 'row', type: '<H' },
    { name: 'charge', type: '<f' },
    timeColumn(timing),
  ];
}

function hasFineTimes(packets: Iterable<Uint8Array>): boolean {
  for (const bytes of packets) if (unpackHits(bytes).some(({ time }) => !Number.isInteger(time))) return true;
  return false;
}

/** Simulated hits are not stored but made again, by a simulator that may have changed since. */
function simulatorNotes(result: StoredResult, hits: number): string[] {
  const { snapshot, summary } = result;
  if (result.request().source.kind !== 'simulation' || snapshot?.phase !== 'complete' || !summary) return [];
  const stored = sum(summary.planes.map((plane) => plane.hits));
  return hits === stored
    ? []
    : [`The stored result has ${stored}: it left out data, or an earlier version's simulator made them.`];
}

/** Every pixel hit as it was decoded: masks and time offsets are the geometry's. */
export async function exportHits(result: StoredResult, target: TableTarget): Promise<string[]> {
  let timedPlanes: Plane[] | undefined;
  const columns = (conditions: Conditions, input: AnalysisInput): TableColumn[] => {
    if (conditions.timing !== 'triggered' || !hasFineTimes(input.hits!())) return hitColumns(conditions);
    timedPlanes = conditions.geometry!.planes;
    return [...hitColumns(conditions), timeColumn('triggerless')];
  };
  const { count, notes } = await exportRows(result, target, columns, (input, add) => {
    for (const bytes of input.hits!()) {
      for (const { plane, column, row, charge, time } of unpackHits(bytes)) {
        const clocks = timedPlanes ? [Math.floor(time), fineTimeNs(time, timedPlanes[plane].timeOffsetNs)] : [time];
        add([plane, column, row, charge, ...clocks]);
      }
    }
  });
  return [`${count} hits.`, ...simulatorNotes(result, count), ...notes];
}

function storedCounts({ figures, summary }: StoredResult, table: EventTable, conditions: Conditions): TableCount[] {
  const stored = figureValue(figures, table.countedBy);
  return [
    ...(stored === null ? [] : [{ title: table.title.toLowerCase(), stored, includes: () => true }]),
    ...((summary && table.counts?.(summary, conditions)) ?? []),
  ];
}

/** Reconstructs the data again, with the conditions and the kind of back end that gave the stored result. */
export async function exportEventTable(
  result: StoredResult,
  table: EventTable,
  target: TableTarget,
): Promise<string[]> {
  checkTable(table, result.geometry, result.title);
  const differences: string[] = [];
  const columns = (conditions: Conditions): TableColumn[] => table.columns(conditions);
  const { count, notes } = await exportRows(result, target, columns, async (input, add, request) => {
    const aligned = finalGeometry(result, request);
    const pass = await input.createPass({ aligned, isDetailed: true });
    const conditions = input.conditions(aligned);
    const counts = storedCounts(result, table, conditions).map((count) => ({ ...count, rows: 0 }));
    const read = table.createReader(pass.last, (row) => {
      add(row);
      for (const count of counts) if (count.includes(row)) count.rows++;
    });
    const onResults: RunnerOptions['onResults'] = (batch, results, { pipeline }) => {
      pass.onResults?.(batch, results);
      read(batch, results, pipeline);
    };
    const backend = await openBackendLike(result.backend);
    const ended = await runPass(pass, { backend, settings: request.trigger, onResults }).finally(() =>
      backend.dispose(),
    );
    for (const { title, rows, stored } of counts)
      if (rows !== stored) differences.push(`The table has ${rows} ${title}, but the stored result has ${stored}.`);
    if (differences.length > 0) differences.push(reasonForDifference(result, ended.backend.identity));
    differences.push(...calibrationNotes(result, conditions));
  });
  return [`${count} ${table.countedBy ?? 'rows'}.`, ...differences, ...notes];
}
