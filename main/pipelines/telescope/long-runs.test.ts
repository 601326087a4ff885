import { expect, test } from 'vitest';
import type { Hit } from '../../formats/hit-packet.js';
import { misalign } from '../../simulation/telescope/misalign.js';
import {
  align,
  alignmentErrors,
  BOTH_BACKENDS,
  compareWithTruth,
  countDiffering,
  hitsOf,
  packetsOf,
  reconstruct,
  simulate,
  telescope,
  withPlanes,
} from './telescope.fixture.js';

const DAY_NS = 86_400e9;
/** Ticks are exact in a float64 on the first, nearly so on the second, and in steps of eight and sixteen on the last two. */
const STARTS_NS = [0, 4 * DAY_NS, 51 * DAY_NS, 2 ** 52];

const geometry = telescope(5);
const conditions = { timing: 'triggerless', beam: { rateHz: 2e7 }, sensors: { timeJitterNs: 10 } } as const;

/** Each start gets the same hits, in whole nanoseconds, which stay exact there. */
const repeated = (hits: Hit[], startsNs: number[]): Hit[] =>
  startsNs.flatMap((startNs) => hits.map((hit) => ({ ...hit, time: startNs + Math.round(hit.time) })));

test.each(BOTH_BACKENDS)('%s: the same particles give the same tracks on day 0, day 4 and day 51', async (backend) => {
  const beam = simulate(geometry, { ...conditions, particles: 300 });
  const hits = hitsOf(beam);
  // No multiple of a tick's steps on day 51.
  const settings = { backend, timeWindowNs: 90.3, batchEvents: 5 };
  const { tracks, summary } = await reconstruct({ ...beam, packets: packetsOf(repeated(hits, STARTS_NS)) }, settings);
  const [first, ...later] = STARTS_NS.map((startNs) =>
    tracks.map((track) => ({ ...track, time: track.time - startNs })).filter(({ time }) => Math.abs(time) < 1e9),
  );
  expect(compareWithTruth(beam, first).foundShare).toBeGreaterThan(0.98);
  expect(later.map((own) => countDiffering(own, first))).toEqual([0, 0, 0]);
  const counts = geometry.planes.map((_, plane) => STARTS_NS.length * hits.filter((hit) => hit.plane === plane).length);
  expect(summary.planes.map((plane) => plane.hits)).toEqual(counts);
  expect(summary.detectorTimeS).toBeCloseTo(2 ** 52 / 1e9, 3);
});

test('every hit is counted once on day 51, also with fractional times and offsets', async () => {
  const beam = simulate(geometry, { ...conditions, particles: 3000 });
  const hits = hitsOf(beam).map((hit) => ({ ...hit, time: 51 * DAY_NS + hit.time }));
  const shifted = withPlanes(geometry, (_, plane) => ({ timeOffsetNs: 0.3 * plane }));
  const data = { ...beam, geometry: shifted, packets: packetsOf(hits) };
  const { tracks, summary } = await reconstruct(data, { timeWindowNs: 90.3 });
  expect(summary.planes.reduce((sum, plane) => sum + plane.hits, 0)).toBe(hits.length);
  const moved = tracks.map((track) => ({ ...track, time: track.time - 51 * DAY_NS }));
  expect(compareWithTruth(beam, moved).foundShare).toBeGreaterThan(0.98);
});

test('an alignment uses the tracks of all days', () => {
  const truth = misalign(geometry, { seed: 3, offsetMm: 0.3, rotationRad: 0.005 });
  const beam = simulate(truth, { ...conditions, beam: { rateHz: 1e6 }, particles: 2000 });
  const [once, often] = [[0], STARTS_NS].map((startsNs) =>
    align({ ...beam, geometry, packets: packetsOf(repeated(hitsOf(beam), startsNs)) }),
  );
  expect(often.status).toBe('converged');
  expect(often.iterations.at(-1)!.tracks / once.iterations.at(-1)!.tracks).toBeCloseTo(STARTS_NS.length, 1);
  expect(alignmentErrors(often.after, truth).offsetUm).toBeLessThan(10);
});
