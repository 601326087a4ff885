import { describe, expect, test } from 'vitest';
import type { Pair } from '../../../common/geometry/geometry.js';
import { BACKENDS, hitsOf, packetsOf, reconstruct, simulate, telescope, withPlanes } from './telescope.fixture.js';

const DUT = 2;
const geometry = telescope([{}, {}, { isDut: true }, {}, {}]);
const areaMm2 = 256 * 128 * 0.05 ** 2;

describe.each(BACKENDS)('%s', (backend) => {
  const data = simulate(geometry, { beam: { profile: 'flat', sizeMm: [4, 2] } });
  const hits = hitsOf(data);
  const isRightHalf = ({ plane, column }: { plane: number; column: number }): boolean => plane === DUT && column >= 128;

  test('masked pixels are counted, make no clusters, and do not lower the efficiency', async () => {
    const maskedPixels = Array.from({ length: 256 * 128 }, (_, pixel) => pixel).filter((pixel) => pixel % 256 >= 128);
    const masked = withPlanes(geometry, ({ isDut }) => isDut && { maskedPixels });
    const { summary, histograms } = await reconstruct({ ...data, geometry: masked }, { backend });
    const dut = summary.planes[DUT];
    const expectedMap = new Float64Array(256 * 128);
    for (const { column, row } of hits.filter(isRightHalf)) expectedMap[256 * row + column]++;
    expect(String(histograms.get('masked-hit-map/p2').bins)).toBe(String(expectedMap));
    expect(dut.maskedHits).toBe(hits.filter(isRightHalf).length);
    expect(Math.abs(dut.clusters - 1000)).toBeLessThan(90);
    expect(Math.abs(dut.efficiency.total - 1000)).toBeLessThan(90);
    expect(dut.efficiency.matched).toBe(dut.efficiency.total);
  });

  test('a dead half halves the efficiency, unless the region of interest leaves it out', async () => {
    const halfDead = { ...data, packets: packetsOf(hits.filter((hit) => !isRightHalf(hit))) };
    const whole = (await reconstruct(halfDead, { backend })).summary.planes[DUT].efficiency;
    expect(whole.matched / whole.total).toBeCloseTo(0.5, 1);

    const roi: Pair[] = [
      [60, 30],
      [120, 30],
      [120, 90],
    ];
    const limited = withPlanes(geometry, ({ isDut }) => isDut && { roi });
    const inside = (await reconstruct({ ...halfDead, geometry: limited }, { backend })).summary.planes[DUT].efficiency;
    const expected = data.particles.filter(({ crossings }) => {
      const [column, row] = [crossings[DUT].localMm[0] / 0.05 + 127.5, crossings[DUT].localMm[1] / 0.05 + 63.5];
      return column < 119.5 && row > 29.5 && row - 30 < column - 59.5;
    }).length;
    expect(Math.abs(inside.total - expected)).toBeLessThan(0.04 * expected);
    expect(inside.matched).toBe(inside.total);
  });

  test.each(['triggered', 'triggerless'] as const)('%s: accidental matches follow from the noise', async (timing) => {
    // The DUT is blind, so all its matches are chance; without jitter, the time window reaches 100 ns either way.
    const noisy = { efficiency: 0, noisePerEvent: 10, noiseRateHz: 10 / 200e-9 };
    const sensors = geometry.planes.map(({ isDut }) => (isDut ? noisy : {}));
    const blind = simulate(geometry, { timing, sensors, particles: 3000, beam: { rateHz: 3e6, sizeMm: [1, 0.5] } });
    const { summary } = await reconstruct(blind, { backend, matchXUm: 600, matchYUm: 600, batchEvents: 100 });
    const { matched, accidental, total } = summary.planes[DUT].efficiency;
    const expected = total * (1 - Math.exp((-10 * 1.2 ** 2) / areaMm2));
    expect(total).toBeGreaterThan(2900);
    expect(Math.abs(accidental - expected)).toBeLessThan(4 * Math.sqrt(expected));
    expect(Math.abs(matched - expected)).toBeLessThan(4 * Math.sqrt(expected));
  });
});
