import type { AnalysisRequest } from '../../../common/review/analysis.js';
import type { Geometry } from '../../../common/geometry/geometry.js';
import type { Timing } from '../../../common/telescope/telescope.js';
import { type OpenedSource, openSource } from '../../analysis/open-source.js';
import { unpackHits } from '../../formats/hit-packet.js';
import { TelescopePipeline } from '../../pipelines/telescope/pipeline.js';
import { readTracks, type Track } from '../../pipelines/telescope/results.js';
import type { StoredResult } from '../review/stored-results.js';
import { openBackend } from '../../dataplane/backends/open-backend.js';
import { PulledSource } from '../../dataplane/rings/packet-source.js';
import { Trigger } from '../../dataplane/batch/trigger.js';
import { softwareVersion } from '../../runtime/version.js';
import { openRows, type RowLayout, type RowWriter } from './row-writer.js';

type Columns = RowLayout['columns'];

const timeColumn = (timing: Timing): Columns[number] => ({
  name: timing === 'triggered' ? 'event' : 'time_ns',
  type: '<d',
});

/** Calls `fill` with the result's data and an open file; returns the notes for the user. */
async function exportRows(
  result: StoredResult,
  target: { path: string; format: string; name: string },
  columnsOf: (geometry: Geometry, timing: Timing) => Columns,
  fill: (source: OpenedSource, request: AnalysisRequest, rows: RowWriter) => Promise<string[]> | string[],
): Promise<string[]> {
  const request = result.request();
  const source = await openSource(request, { onProgress() {}, signal: new AbortController().signal });
  const { geometry, hits } = source;
  try {
    const planes = geometry.planes.map(({ name }) => name);
    const rows = await openRows(target.path, target.format, {
      name: target.name,
      columns: columnsOf(geometry, hits.timing),
      attributes: { planes, source: result.title, software: `Beamdesk ${softwareVersion}` },
    });
    try {
      return [...(await fill(source, request, rows)), ...hits.notes];
    } finally {
      rows.close();
    }
  } finally {
    hits.close();
  }
}

function hitColumns({ planes }: Geometry, timing: Timing): Columns {
  const names = planes.map(({ name }) => name);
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

/** Every hit as it was decoded: masks and time offsets are the geometry's. */
export function exportHits(result: StoredResult, path: string, format: string): Promise<string[]> {
  return exportRows(result, { path, format, name: 'hits' }, hitColumns, ({ hits }, _, rows) => {
    let count = 0;
    for (const { bytes } of hits.packets()) {
      for (const { plane, column, row, charge, time } of unpackHits(bytes)) {
        rows.add([plane, column, row, charge, time]);
        count++;
      }
    }
    return [`${count} hits.`];
  });
}

function trackColumns({ planes }: Geometry, timing: Timing): Columns {
  const clusters = planes.flatMap(({ name }) => ['x', 'y'].map((axis) => `${name.replaceAll('/', '_')}_${axis}_mm`));
  const reals = ['chi2', 'x_mm', 'y_mm', 'slope_x', 'slope_y', ...clusters];
  return [timeColumn(timing), ...reals.map((name) => ({ name, type: '<f' as const }))];
}

/** Tracks are not stored, so they are found again, on the CPU, with the conditions of the stored result. */
export function exportTracks(result: StoredResult, path: string, format: string): Promise<string[]> {
  return exportRows(result, { path, format, name: 'tracks' }, trackColumns, async (source, request, rows) => {
    let count = 0;
    const backend = await openBackend('cpu');
    const write = ({ time, chi2, positionMm, slope, clustersMm }: Track): void => {
      rows.add([time, chi2, ...positionMm, ...slope, ...clustersMm.flatMap((cluster) => cluster ?? [NaN, NaN])]);
      count++;
    };
    const options = {
      backend,
      settings: request.trigger,
      onResults: (input: Uint32Array, results: Uint32Array) =>
        readTracks(pass.pipeline.model, input, results).forEach(write),
    };
    const aligned = result.snapshot?.alignment?.status === 'converged' ? result.snapshot.alignment.after : undefined;
    const ofHits = (): { trigger: Trigger; pipeline: TelescopePipeline } => {
      const misalignmentUm = request.settings.misalignmentUm ?? (aligned ? undefined : source.misalignmentUm);
      const pipeline = new TelescopePipeline({
        geometry: result.snapshot?.geometry ?? source.geometry,
        timing: source.hits.timing,
        settings: { ...request.settings, misalignmentUm },
        keepTracks: true,
      });
      return { trigger: new Trigger({ ...options, pipeline, source: new PulledSource(bytesOf(source)) }), pipeline };
    };
    const pass = source.replay?.createPass({ ...options, keepTracks: true }, aligned, () => {}) ?? ofHits();
    await pass.trigger.run().finally(() => backend.dispose());
    const stored = result.figures.find(({ id }) => id === 'tracks')?.value ?? count;
    const reasons = 'it used a GPU, left out data or was stopped early, or its files have changed';
    return [`${count} tracks.`, ...(stored === count ? [] : [`The stored result has ${stored}: ${reasons}.`])];
  });
}

function* bytesOf({ hits }: OpenedSource): Generator<Uint8Array> {
  for (const { bytes } of hits.packets()) yield bytes;
}
