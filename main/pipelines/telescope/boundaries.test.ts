import { describe, expect, test } from 'vitest';
import { Random } from '../../simulation/random.js';
import {
  BACKENDS,
  BOTH_BACKENDS,
  compareWithTruth,
  countDiffering,
  hitsOf,
  IS_LONG,
  type Outcome,
  packetsOf,
  reconstruct,
  simulate,
  telescope,
  withPlanes,
} from './telescope.fixture.js';

const geometry = telescope(5);
const sumOf = (values: Float64Array): number => values.reduce((sum, value) => sum + value);
const hitCounts = ({ summary }: Outcome): number[] => summary.planes.map(({ hits }) => hits);

function unlikeHistograms(ours: Outcome, theirs: Outcome): string[] {
  const bytesOf = ({ histograms }: Outcome, id: string): Buffer => {
    const { buffer, byteOffset, byteLength } = histograms.get(id).bins;
    return Buffer.from(buffer, byteOffset, byteLength);
  };
  return ours.histograms.specs.map(({ id }) => id).filter((id) => !bytesOf(ours, id).equals(bytesOf(theirs, id)));
}

describe.each([
  ['events', { timing: 'triggered', beam: { particlesPerEvent: 3, multiplicity: 'poisson' } }],
  ['2 MHz', { timing: 'triggerless', beam: { rateHz: 2e6 } }],
  ['60 MHz', { timing: 'triggerless', beam: { rateHz: 6e7 } }],
] as const)('with %s', (name, conditions) => {
  const sensors = { efficiency: 0.97, timeJitterNs: 10, noisePerEvent: 2, noiseRateHz: 1e6 };
  const beam = simulate(geometry, { ...conditions, particles: 800, sensors });
  const hits = hitsOf(beam);
  const middle = hits.length >> 1;
  const shower = Array.from({ length: 3500 }, (_, at) => ({ ...hits[middle], column: at % 256, row: at >> 8 }));
  const data = { ...beam, packets: packetsOf(hits.toSpliced(middle, 0, ...shower)) };

  const backends = name === '60 MHz' ? BOTH_BACKENDS : BACKENDS;
  test.each(backends)('%s: no histogram depends on the batch size, also around showers', async (backend) => {
    const settings = { backend, showerHits: 1500, matchXUm: 1000 };
    const whole = await reconstruct(data, settings);
    expect(whole.summary.tracks).toBeGreaterThan(100);
    expect(whole.summary.showers).toBeGreaterThan(0);
    expect(whole.summary.planes[2].efficiency.accidental).toBeGreaterThan(0);
    for (const batchEvents of backend === 'cpu' ? [1, 7] : [7]) {
      expect(unlikeHistograms(await reconstruct(data, { ...settings, batchEvents }), whole)).toEqual([]);
    }
  });
});

test.each(BACKENDS)('%s: where hits never pause, no track is lost or doubled', async (backend) => {
  // Each particle keeps to its own spot for long enough that the answer is exact.
  const random = new Random(5);
  const particles = 3000;
  const hits = Array.from({ length: particles }, (_, at) =>
    geometry.planes.flatMap((_, plane) =>
      [0, 1].map((pixel) => {
        const time = 20 * at + 99 * random.uniform();
        return { plane, column: 8 + 60 * (at % 4) + pixel, row: 4 + 10 * (at % 13), charge: 1, time };
      }),
    ),
  ).flat();
  const data = { geometry, timing: 'triggerless', packets: packetsOf(hits) } as const;
  const { summary } = await reconstruct(data, { backend, batchEvents: 3 });
  expect(summary.frames).toBeGreaterThan(9);
  expect(summary.tracks).toBe(particles);
  expect(summary.planes).toHaveLength(geometry.planes.length);
  for (const plane of summary.planes) {
    expect(plane).toMatchObject({ hits: 2 * particles, clusters: particles });
    expect(plane.efficiency).toMatchObject({ matched: particles, total: particles });
  }
});

describe('a beam of 40 MHz', () => {
  const conditions = { timing: 'triggerless', beam: { rateHz: 4e7 }, sensors: { timeJitterNs: 10 } } as const;
  const data = simulate(geometry, { ...conditions, disorderNs: 0 });
  // Whole nanoseconds stay exact under any shift.
  const hits = hitsOf(data).map((hit) => ({ ...hit, time: Math.round(hit.time) }));
  const inOrder = { ...data, packets: packetsOf(hits) };

  test('is tracked', async () => {
    const result = compareWithTruth(data, (await reconstruct(data)).tracks);
    expect(result.foundShare).toBeGreaterThan(0.98);
    expect(result.doubled).toBe(0);
  });

  test('gives the same histograms when its hits come out of order', async () => {
    const shuffled = simulate(geometry, { ...conditions, disorderNs: 20_000 });
    expect(shuffled.packets).not.toEqual(data.packets);
    expect(unlikeHistograms(await reconstruct(shuffled), await reconstruct(data))).toEqual([]);
  });

  test.each(IS_LONG ? [-25_000, -1e13, 2e14] : [-1e13])('gives the same tracks %d ns later', async (shiftNs) => {
    const packets = packetsOf(hits.map((hit) => ({ ...hit, time: hit.time + shiftNs })));
    const shifted = (await reconstruct({ ...data, packets })).tracks.map((t) => ({ ...t, time: t.time - shiftNs }));
    expect(countDiffering(shifted, (await reconstruct(inOrder)).tracks)).toBe(0);
  });

  test('gives the same tracks when time offsets undo the delays of planes', async () => {
    const delaysNs = [0, 5000, -3000, 250, 0];
    const packets = packetsOf(hits.map((hit) => ({ ...hit, time: hit.time + delaysNs[hit.plane] })));
    const corrected = withPlanes(geometry, (_, plane) => ({ timeOffsetNs: -delaysNs[plane] }));
    const { tracks } = await reconstruct({ ...data, packets, geometry: corrected });
    expect(countDiffering(tracks, (await reconstruct(inOrder)).tracks)).toBe(0);
    expect((await reconstruct({ ...data, packets })).tracks.length).toBeLessThan(0.05 * tracks.length);
  });
});

describe.each(BOTH_BACKENDS)('%s: a shower is counted, keeps its hits, and costs no other event', (backend) => {
  const quiet = simulate(geometry, { particles: 20, beam: { sizeMm: [1, 0.5] } });
  const shower = hitsOf(simulate(geometry, { particles: 150, beam: { particlesPerEvent: 150 } }));
  const hits = [...hitsOf(quiet), ...shower.map((hit) => ({ ...hit, time: 10 }))].sort((a, b) => a.time - b.time);

  test.each([{ showerHits: 100 }, { showerCombinations: 1000 }])('by %o', async (limit) => {
    const outcome = await reconstruct({ ...quiet, packets: packetsOf(hits) }, { backend, batchEvents: 4, ...limit });
    expect(outcome.summary).toMatchObject({ showers: 1, frames: 20, tracks: 19 });
    const expected = geometry.planes.map((_, plane) => hits.filter((hit) => hit.plane === plane).length);
    expect(hitCounts(outcome)).toEqual(expected);
    expect(sumOf(outcome.histograms.get('hit-map/p2').bins)).toBe(expected[2]);
  });
});
