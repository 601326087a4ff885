import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Worker } from 'node:worker_threads';
import { text } from 'node:stream/consumers';
import { expect, it, type TestContext } from 'vitest';
import { packageRoot } from '../../runtime/paths.js';
import { sampleData } from '../../test-data.fixture.js';
import { readGeometry } from '../corryvreckan/geometry.js';
import { readHits, scratchFiles } from '../hit-files.fixture.js';
import { Hdf5Table, loadHdf5 } from '../hdf5/hdf5-table.js';

function desy(context: TestContext) {
  const paths = [0, 1, 2, 3].map((plane) => sampleData(context, 'fei4-desy', `TestBeamData_FEI4_DUT${plane}_small.h5`));
  return { paths, geometry: readGeometry(sampleData(context, 'fei4-desy', 'geometry.conf')) };
}

/** A copy of the file in which one row has event number 1. */
async function withEarlyEvent(path: string, row: number): Promise<string> {
  const [copy] = scratchFiles(readFileSync(path));
  const hdf5 = await loadHdf5();
  const file = hdf5.open(copy, hdf5.H5F_ACC_RDWR, false);
  const record = hdf5._malloc(15);
  hdf5.HEAPU8.set([1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0], record);
  hdf5.set_dataset_data(file, 'Hits', [1n], [BigInt(row)], [1n], BigInt(record));
  hdf5._free(record);
  hdf5.close_file(file);
  return copy;
}

it('keeps the events that all files cover, and accounts for every hit', async (context) => {
  const { paths, geometry } = desy(context);
  const { hits, notes, timing } = await readHits(paths, geometry);
  expect(timing).toBe('triggered');
  expect(hits.at(-1)?.time).toBe(6227);
  const kept = [0, 1, 2, 3].map((plane) => hits.filter((hit) => hit.plane === plane).length);
  expect(notes).toContain(kept.map((count, plane) => `plane${plane} ${10_000 - count}`).join(', '));
});

it("agrees with the source's own clusters on pixels and charges", async (context) => {
  const { paths, geometry } = desy(context);
  const { hits } = await readHits(paths, geometry);
  const charges = new Map(
    hits.filter(({ plane }) => plane === 0).map((hit) => [`${hit.time} ${hit.column} ${hit.row}`, hit.charge]),
  );
  const clusters = new Hdf5Table(
    await loadHdf5(),
    sampleData(context, 'fei4-desy', 'peer-clusters-plane0.h5'),
    'Cluster',
  );
  const records = clusters.readRows(0, clusters.rowCount);
  const fields = ['event_number', 'n_hits', 'seed_column', 'seed_row', 'charge'].map((name) => clusters.field(name));
  const singles = Array.from({ length: clusters.rowCount }, (_, row) =>
    fields.map((field) => field.read(records, row * clusters.recordBytes)),
  ).filter(([event, size]) => size === 1 && event <= 6227);
  clusters.close();
  expect(singles.length).toBeGreaterThan(4000);
  expect(singles.map(([event, , column, row]) => charges.get(`${event} ${column - 1} ${row - 1}`))).toEqual(
    singles.map(([, , , , code]) => code + 1),
  );
});

it('names a wrong number of files, a missing table and a pixel outside the matrix', async (context) => {
  const { paths, geometry } = desy(context);
  await expect(readHits(paths.slice(1), geometry)).rejects.toThrow('needs 4 files and got 3');
  const clusters = sampleData(context, 'fei4-desy', 'peer-clusters-plane0.h5');
  await expect(readHits(paths.with(0, clusters), geometry)).rejects.toThrow('The file holds the table /Cluster');
  geometry.planes[0].columns = 59;
  await expect(readHits(paths, geometry)).rejects.toThrow(/DUT0_small.h5, \/Hits row 1: column 60, row 140 is outside/);
});

it('names the row where event numbers go back', async (context) => {
  const { paths, geometry } = desy(context);
  const damaged = paths.with(2, await withEarlyEvent(paths[2], 5000));
  await expect(readHits(damaged, geometry)).rejects.toThrow(/row 5000: the event number goes back from \d+ to 1\./);
});

it('explains truncated and corrupt files from a worker, and prints nothing', async (context) => {
  const { paths, geometry } = desy(context);
  const bytes = readFileSync(paths[0]);
  const firstFiles = [
    ...scratchFiles(bytes.subarray(0, 30_000), Buffer.from(bytes).fill(255, 20_000, 24_000)),
    paths[0],
  ];
  const module = pathToFileURL(join(packageRoot, 'dist/main/formats/open-hit-files.js')).href;
  const script = `
    const { parentPort, workerData: { module, runs, geometry } } = require('node:worker_threads');
    import(module).then(async ({ openHitFiles }) => {
      const outcomes = [];
      for (const run of runs) outcomes.push(await openHitFiles(run, geometry).then((s) => s.damage[0] ?? s.timing, (e) => e.message));
      parentPort.postMessage(outcomes);
    });`;
  const workerData = { module, geometry, runs: firstFiles.map((path) => paths.with(0, path)) };
  const worker = new Worker(script, { eval: true, workerData, stdout: true, stderr: true });
  const [[outcomes], ...printed] = await Promise.all([
    once(worker, 'message'),
    text(worker.stdout),
    text(worker.stderr),
  ]);
  expect(outcomes).toEqual([
    expect.stringContaining('truncated: 30000 of 54523 bytes'),
    expect.stringMatching(/\/Hits row \d+ \(byte \d+ of the table\): the file is corrupt/),
    'triggered',
  ]);
  expect(printed).toEqual(['', '']);
});
