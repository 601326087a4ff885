import fc from 'fast-check';
import { expect, test } from 'vitest';
import { telescopeSettingsSchema } from '../../../../common/telescope/telescope.js';
import type { Hit } from '../../../formats/hit-packet.js';
import { buildBatches, clusterBatches } from '../alignment/sample.js';
import { TelescopeModel } from '../model.js';
import { HIT_PACKET_INPUT } from '../pipeline.js';
import { IS_LONG, packetsOf, reconstruct, telescope } from '../telescope.fixture.js';

const SIDE = 13;
const WINDOW_NS = 100;
const geometry = telescope(3, { columns: SIDE, rows: SIDE, pitchMm: [1, 1] });
const upTo = (max: number): fc.Arbitrary<number> => fc.integer({ min: 0, max });
const anyHit = fc.record({
  plane: upTo(2),
  column: upTo(SIDE - 1),
  row: upTo(SIDE - 1),
  charge: fc.integer({ min: 1, max: 15 }),
  time: upTo(6).map((step) => 50 * step),
});

function floodFill(hits: Hit[], reachColumns: number, reachRows: number): Hit[][] {
  const left = new Set(hits);
  const clusters: Hit[][] = [];
  for (const seed of left) {
    const cluster = new Set([seed]);
    for (const a of cluster) {
      left.delete(a);
      for (const b of left) {
        const isNear = Math.abs(a.column - b.column) <= reachColumns && Math.abs(a.row - b.row) <= reachRows;
        if (isNear && a.plane === b.plane && Math.abs(a.time - b.time) <= WINDOW_NS) cluster.add(b);
      }
    }
    clusters.push([...cluster]);
  }
  return clusters;
}

const label = (plane: number, ...centre: number[]): string => String([plane, centre.map((x) => Math.round(1e6 * x))]);

function labelOf(cluster: Hit[]): string {
  const sum = (of: (hit: Hit) => number): number => cluster.reduce((total, hit) => total + hit.charge * of(hit), 0);
  const centre = (of: (hit: Hit) => number): number => sum(of) / sum(() => 1) - (SIDE - 1) / 2;
  return label(
    cluster[0].plane,
    centre((hit) => hit.column),
    centre((hit) => hit.row),
  );
}

test('clusters and their centres are those of a flood fill', () => {
  const anyHits = fc.array(anyHit, { maxLength: 150, size: 'max' });
  const property = fc.property(anyHits, upTo(3), upTo(3), (hits, clusterReachColumns, clusterReachRows) => {
    const settings = telescopeSettingsSchema.parse({ clusterReachColumns, clusterReachRows });
    const model = new TelescopeModel({ geometry, settings, timing: 'triggerless' });
    const found: string[] = [];
    for (const clusters of clusterBatches(model, buildBatches(model, HIT_PACKET_INPUT, packetsOf(hits)))) {
      for (let frame = clusters.firstFrame; frame < clusters.endFrame; frame++) {
        for (const plane of geometry.planes.keys()) {
          for (let at = clusters.start(frame, plane); at < clusters.end(frame, plane); at++) {
            found.push(label(plane, clusters.xMm[at], clusters.yMm[at]));
          }
        }
      }
    }
    expect(found.sort()).toEqual(floodFill(hits, clusterReachColumns, clusterReachRows).map(labelOf).sort());
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test.runIf(IS_LONG)('the GPU finds clusters of the same sizes as a flood fill', async () => {
  const groups = fc
    .sample(fc.array(anyHit, { maxLength: 100, size: 'max' }), { seed: 2, numRuns: 100 })
    .map((hits, group) => hits.map((hit) => ({ ...hit, time: hit.time + 1000 * group })));
  const data = { geometry, timing: 'triggerless', packets: packetsOf(groups.flat()) } as const;
  const { histograms } = await reconstruct(data, { backend: 'gpu', clusterReachColumns: 1, clusterReachRows: 2 });
  const clusters = groups.flatMap((hits) => floodFill(hits, 1, 2));
  geometry.planes.forEach(({ name }, plane) => {
    const { bins } = histograms.get(`cluster-size/${name}`);
    const sizes = clusters.filter(([hit]) => hit.plane === plane).map((cluster) => cluster.length);
    expect(bins).toEqual(bins.map((_, bin) => sizes.filter((size) => size === bin + 1).length));
  });
});
