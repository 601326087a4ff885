import { expect, test, type TestContext } from 'vitest';
import { telescopeSettingsSchema } from '../../../common/telescope/telescope.js';
import { readGeometry } from '../../formats/corryvreckan/geometry.js';
import { openHitFiles } from '../../formats/open-hit-files.js';
import { Hdf5Table, loadHdf5 } from '../../formats/hdf5/hdf5-table.js';
import { sampleData } from '../../test-data.fixture.js';
import { buildBatches, clusterBatches } from './alignment/sample.js';
import { TelescopeModel } from './model.js';
import { HIT_PACKET_INPUT } from './pipeline.js';
import { align, BACKENDS, type Data, reconstruct } from './telescope.fixture.js';

/** From an independent analysis of the same files. */
const REFERENCE = [
  { offsetUm: [0, 0], rmsUm: [132, 28.7], efficiencyPercent: 99.64 },
  { offsetUm: [-145.7, 349.8], rmsUm: [111, 24.0], efficiencyPercent: 98.49 },
  { offsetUm: [384.2, 988.0], rmsUm: [110, 27.8], efficiencyPercent: 97.83 },
  { offsetUm: [-741.9, 956.3], rmsUm: [131, 32.3], efficiencyPercent: 99.49 },
];

const LAST_COMMON_EVENT = 6227;

async function readDesy(context: TestContext): Promise<Data> {
  const geometry = readGeometry(sampleData(context, 'fei4-desy', 'geometry.conf'));
  const paths = REFERENCE.map((_, plane) => sampleData(context, 'fei4-desy', `TestBeamData_FEI4_DUT${plane}_small.h5`));
  const source = await openHitFiles(paths, geometry);
  const packets = Array.from(source.packets(), ({ bytes }) => bytes.slice());
  source.close();
  return { geometry, timing: source.timing, packets, settings: { momentumGeV: 4 } };
}

test.for(BACKENDS)('%s: four FE-I4 planes at DESY give the reference results', async (backend, context) => {
  const data = await readDesy(context);
  const report = align(data);
  expect(report.status).toBe('converged');
  const { summary } = await reconstruct({ ...data, geometry: report.after }, { backend });
  expect(summary.tracks).toBeGreaterThanOrEqual(5200);
  expect(summary.tracks).toBeLessThanOrEqual(5700);
  expect(summary.planes).toHaveLength(REFERENCE.length);
  summary.planes.forEach(({ name, positionMm, efficiency, residual }, plane) => {
    const { offsetUm, rmsUm, efficiencyPercent } = REFERENCE[plane];
    expect(Math.abs(1000 * positionMm[0] - offsetUm[0]), name).toBeLessThan(25);
    expect(Math.abs(1000 * positionMm[1] - offsetUm[1]), name).toBeLessThan(10);
    expect(Math.abs((100 * efficiency.matched) / efficiency.total - efficiencyPercent), name).toBeLessThan(1);
    for (const axis of [0, 1]) expect(residual.rmsUm?.[axis], name).toBeLessThanOrEqual(1.1 * rmsUm[axis]);
  });
});

test("the first plane's cluster centres are those that the data's authors found", async (context) => {
  const data = await readDesy(context);
  const model = new TelescopeModel({ ...data, settings: telescopeSettingsSchema.parse({}) });
  const { columns, rows, pitchMm } = data.geometry.planes[0];
  const ours: number[][] = [];
  for (const clusters of clusterBatches(model, buildBatches(model, HIT_PACKET_INPUT, data.packets))) {
    for (let frame = clusters.firstFrame; frame < clusters.endFrame; frame++) {
      for (let at = clusters.start(frame, 0); at < clusters.end(frame, 0); at++) {
        // Theirs count from 1.
        ours.push([clusters.xMm[at] / pitchMm[0] + (columns + 1) / 2, clusters.yMm[at] / pitchMm[1] + (rows + 1) / 2]);
      }
    }
  }

  const table = new Hdf5Table(await loadHdf5(), sampleData(context, 'fei4-desy', 'peer-clusters-plane0.h5'), 'Cluster');
  const records = table.readRows(0, table.rowCount);
  const fields = ['mean_column', 'mean_row', 'event_number'].map((name) => table.field(name));
  const theirs = Array.from({ length: table.rowCount }, (_, row) =>
    fields.map((field) => field.read(records, row * table.recordBytes)),
  ).filter(([, , event]) => event <= LAST_COMMON_EVENT);
  table.close();

  expect(ours.length).toBe(theirs.length);
  // Within an event the order differs.
  const unmatched = theirs.filter(
    ([column, row], at) =>
      !ours.slice(Math.max(0, at - 30), at + 30).some(([x, y]) => Math.hypot(x - column, y - row) < 1e-3),
  );
  expect(unmatched.slice(0, 3)).toEqual([]);
});
