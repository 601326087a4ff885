import { beforeAll, describe, expect, test } from 'vitest';
import { fitGaussianCore } from '../../../../common/histograms/gaussian-core.js';
import { pixelVeloSettingsSchema } from '../../../../common/velo/velo.js';
import { encodePixelEvent } from '../../../formats/velo/packet.js';
import { Random } from '../../../simulation/random.js';
import { differingTracks } from '../comparison.js';
import {
  BACKENDS,
  IS_LONG,
  pixelLines,
  publicEvents,
  quality,
  reconstructor,
  simulated,
  star,
} from '../velo.fixture.js';
import { pixelVeloPipeline } from './pipeline.js';

const reconstruct = reconstructor();

test.for(['minbias', 'signal'].flatMap((set) => (IS_LONG ? BACKENDS : ['cpu']).map((kind) => [set, kind])))(
  'the public %s events reach the physics targets on the %s',
  async ([set, kind], context) => {
    const events = publicEvents(context, set);
    const { velo, long, ghosts, clones } = quality(
      (await reconstruct(kind, pixelVeloPipeline(), events)).results,
      events,
    );
    expect(velo).toBeGreaterThanOrEqual(97);
    expect(long).toBeGreaterThanOrEqual(99);
    expect(ghosts).toBeLessThanOrEqual(2.5);
    expect(clones).toBeLessThanOrEqual(3);
  },
);

test('simulated collisions are found where they were', async () => {
  const events = simulated(25, { seed: 3 });
  const { vertices, histograms } = quality((await reconstruct('cpu', pixelVeloPipeline(), events)).results, events);
  expect(vertices.found / vertices.reconstructible).toBeGreaterThan(0.88);
  expect(vertices.fakes / vertices.found).toBeLessThan(0.04);
  for (const [id, maxSigmaUm] of [
    ['vertex-error-z', 90],
    ['ip-x', 45],
  ]) {
    const { spec, bins } = histograms.get(id);
    const { mean, sigma } = fitGaussianCore(spec.x, bins);
    expect(sigma).toBeLessThan(maxSigmaUm);
    expect(Math.abs(mean)).toBeLessThan(sigma / 3);
  }
});

function randomHits(hitsByModule) {
  const random = new Random(5);
  const modules = Object.entries(hitsByModule).flatMap(([module, hits]) => new Array(hits).fill(Number(module)));
  const moduleEnds = Array.from({ length: 52 }, (_, module) => modules.filter((own) => own <= module).length);
  const [xMm, yMm] = [0, 1].map(() => modules.map(() => 130 * random.uniform() - 65));
  return {
    packet: encodePixelEvent({ id: 1, moduleEnds, xMm, yMm, zMm: modules.map(() => 1600 * random.uniform() - 800) }),
  };
}

const VERTEX = [0.1, -0.05, 130];
const DISPLACED = { from: [0.1, 0.25, 130], slopes: [0.15, 0] };
const CASES = {
  lines: pixelLines([...star(8, VERTEX, 0.1, 0.3), DISPLACED]),
  // On the axes the azimuth wraps, or its tangent has a pole.
  axes: pixelLines(star(4, [0, 0, 130], 0.1)),
  empty: pixelLines([]),
  backToBack: pixelLines(star(1, [0, 0, 300], 0.25, 0.4), [16, 18, 20, 22, 26, 28, 30, 32]),
  // More hits in a layer than the GPU settles bids for at once.
  crowded: pixelLines(
    [0.06, 0.1, 0.14].flatMap((slope) => star(200, [0, 0, 130], slope, 7 * slope)),
    [20, 22, 24, 26],
  ),
  manyVertices: pixelLines(
    Array.from({ length: 34 }, (_, vertex) => star(8, [0, 0, 100 + 4 * vertex], 0.18, 0.023 * vertex)).flat(),
  ),
  tooLarge: pixelLines(star(1001, [0, 0, 130], 0.1)),
  fullModule: randomHits({ 3: 4097 }),
  nonsense: randomHits({ 0: 100, 1: 100, 2: 100, 4: 100, 7: 100 }),
};
const COLLISIONS = simulated(IS_LONG ? 100 : 4, { seed: 9 });
const outcomes = {};

describe.each(BACKENDS)('on the %s', (kind) => {
  const of = (name) => outcomes[kind].results[Object.keys(CASES).indexOf(name)];
  beforeAll(async () => {
    const pipeline = pixelVeloPipeline(pixelVeloSettingsSchema.parse({ maxHits: 5000 }));
    outcomes[kind] = await reconstruct(kind, pipeline, [...Object.values(CASES), ...COLLISIONS, COLLISIONS[0]], 5);
  });

  test('two particles that fly apart on one line are two tracks', () => {
    expect(of('backToBack').tracks.map(({ hits, isBackward }) => [hits.length, isBackward])).toEqual([
      [4, true],
      [4, false],
    ]);
  });

  test('perfect lines give their hits, their vertex and their impact parameters', () => {
    const { id, status, tracks, vertices } = of('lines');
    expect([id, status]).toEqual([7, 'ok']);
    expect(tracks.map(({ hits }) => hits)).toEqual(
      tracks.map((_, line) => [0, 9, 18, 27, 36].map((hit) => hit + line)),
    );
    expect(tracks).toHaveLength(9);
    expect(vertices).toEqual([
      {
        xMm: expect.closeTo(0.1, 1),
        yMm: expect.closeTo(-0.05, 1),
        zMm: expect.closeTo(130, 1),
        tracks: expect.any(Number),
      },
    ]);
    expect(tracks[8]).toMatchObject({
      slopeX: expect.closeTo(0.15, 4),
      yMm: expect.closeTo(0.25, 2),
      isBackward: false,
      vertex: 0,
    });
    expect(tracks[8].impactParameterMm).toBeCloseTo(0.3, 1);
    expect(tracks[0].impactParameterMm).toBeLessThan(0.03);
  });

  test('no track is lost on an axis, or in a crowded layer', () => {
    expect(of('axes').tracks.map(({ hits }) => hits.length)).toEqual([5, 5, 5, 5]);
    const { tracks } = of('crowded');
    expect(tracks.map(({ hits }) => hits)).toEqual(
      Array.from({ length: 600 }, (_, line) => [0, 600, 1200, 1800].map((hit) => hit + line)),
    );
  });

  test('an empty event and one of nonsense pass', () => {
    expect(of('empty')).toEqual({ id: 7, status: 'ok', tracks: [], vertices: [] });
    expect(of('nonsense')).toMatchObject({ status: 'ok', vertices: [] });
  });

  test('what is too large is flagged and counted', () => {
    for (const name of ['tooLarge', 'fullModule'])
      expect(of(name)).toMatchObject({ status: 'too-many-hits', tracks: [] });
    const { status, tracks, vertices } = of('manyVertices');
    expect([status, tracks.length, vertices.length]).toEqual(['too-many-vertices', 272, 32]);
    const flagged = (wanted) => outcomes[kind].results.filter((result) => result.status === wanted).length;
    expect(outcomes[kind].bins('event-status')).toEqual([flagged('ok'), flagged('too-many-hits'), 0, 1]);
  });

  test('no hit is on two tracks, and an event gives the same in any batch', () => {
    const results = outcomes[kind].results.slice(Object.keys(CASES).length);
    const hits = results[0].tracks.flatMap((track) => track.hits);
    expect(hits.length).toBeGreaterThan(500);
    expect(new Set(hits).size).toBe(hits.length);
    expect(results.at(-1)).toEqual(results[0]);
  });
});

test('the GPU gives the tracks, vertices and histograms of the CPU', () => {
  const [cpu, gpu] = BACKENDS.map((kind) => outcomes[kind].results.slice(Object.keys(CASES).length));
  const tracks = cpu.reduce((sum, result) => sum + result.tracks.length, 0);
  expect(cpu.reduce((sum, result, event) => sum + differingTracks(result, gpu[event]), 0)).toBeLessThanOrEqual(
    tracks / 1000,
  );
  expect(Math.min(gpu[0].vertices.length, gpu[0].tracks.length)).toBeGreaterThan(0);
  expect(gpu[0].vertices.map(({ zMm }) => zMm)).toEqual(cpu[0].vertices.map(({ zMm }) => expect.closeTo(zMm, 2)));
  gpu[0].tracks.forEach((track, at) =>
    expect(track.impactParameterMm).toBeCloseTo(cpu[0].tracks[at].impactParameterMm, 2),
  );
  const [own, other] = BACKENDS.map((kind) => outcomes[kind].histograms.sums);
  const total = own.reduce((sum, count) => sum + count, 0);
  expect(own.reduce((sum, count, bin) => sum + Math.abs(count - other[bin]), 0)).toBeLessThan(total / 100);
});
