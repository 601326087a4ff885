import { describe, expect, test } from 'vitest';
import { pixelCalibration } from '../../../formats/calibration/coefficients.js';
import { ETA_KNOTS } from '../../../../common/geometry/geometry.js';
import { sum } from '../../../../common/statistics/sum.js';
import { telescopeSettingsSchema } from '../../../../common/telescope/telescope.js';
import { TelescopePipeline } from '../pipeline.js';
import { hitsOf, simulate, telescope } from '../telescope.fixture.js';
import { analyse, beam, bench, DUT, HYBRID, rectangle, shown, withDut } from './dut.fixture.js';

const efficiencyOf = ({ efficiency }) => efficiency.matched / efficiency.total;

describe('a fast DUT in a slow telescope', () => {
  const geometry = bench({}, { name: 'ref', columns: 200, rows: 120 });
  const pileUp = { beam: { sizeMm: [1.5, 0.7], outOfTimePerEvent: 2 }, particles: 9000 } as const;
  const data = beam(geometry, { efficiency: 0.99 }, pileUp, { isSlow: true });

  test('reads a third, with a hint that names the reference', async () => {
    const { plane, dut } = await analyse(data);
    expect(efficiencyOf(plane)).toBeCloseTo(0.33, 1);
    expect(dut.looksOutOfTime).toBe(true);
    expect(dut.hints).toEqual([expect.stringContaining('--require ref')]);
  });

  test('reads true for tracks that the reference confirms', async () => {
    const { plane, dut, rows } = await analyse(data, { require: 'ref' });
    expect(Math.abs(efficiencyOf(plane) - 0.99)).toBeLessThan(0.005);
    expect([dut.requiredPlane, dut.hints]).toEqual(['ref', []]);
    expect(dut.unconfirmedTracks).toBeGreaterThan(1.8 * dut.total);
    expect(rows.filter((row) => row.plane === DUT && row.in_acceptance).length).toBe(plane.efficiency.total);
  });

  test('is recognised without a reference too, and a poor sensor is not taken for one', async () => {
    expect((await analyse(beam(bench(), {}, pileUp, { isSlow: true }))).dut.hints).toEqual([
      expect.stringContaining('single track'),
    ]);
    const busy = { beam: { sizeMm: [1.5, 0.7], particlesPerEvent: 3, multiplicity: 'poisson' } } as const;
    expect((await analyse(beam(geometry, { efficiency: 0.33 }, busy))).dut.hints).toEqual([]);
  });

  test('keeps its hint if the required plane is one that every track has', async () => {
    expect((await analyse(data, { require: 'p6' })).dut.hints).toEqual([expect.stringContaining('--require ref')]);
  });

  test('a plane that cannot be required is refused', async () => {
    await expect(analyse(data, { require: 'reff' })).rejects.toThrow(/no plane "reff".*ref/s);
    await expect(analyse({ ...data, geometry: bench() }, { require: 'dut' })).rejects.toThrow('no DUT beside "dut"');
  });
});

test("twelve of the largest planes, nine of them DUTs, fit in a GPU's bins", () => {
  const planes = Array.from({ length: 12 }, (_, at) => ({ columns: 1024, rows: 1024, isDut: at % 4 > 0 }));
  const setup = {
    geometry: telescope(planes),
    settings: telescopeSettingsSchema.parse({}),
    timing: 'triggered',
  } as const;
  const { histograms } = new TelescopePipeline(setup);
  expect(sum(histograms.map(({ x, y }) => x.bins * (y?.bins ?? 1)))).toBeLessThanOrEqual(2 ** 24);
});

describe('fake hits', () => {
  const trackers = { efficiency: 0.99, noisePerEvent: 2, noiseRateHz: 1e5 };
  const busy = { beam: { sizeMm: [2, 1], particlesPerEvent: 4, rateHz: 1e6 }, particles: 12_000 } as const;

  test.each([
    ['triggered', 'event', 0.5],
    ['triggerless', 'second', 2e5],
  ] as const)('%s: the rate is the noise alone, though many particles have no track', async (timing, per, noise) => {
    const dut = { noisePerEvent: noise, noiseRateHz: noise };
    const { fakeHits } = (await analyse(beam(bench(), dut, { ...busy, timing }, trackers))).dut;
    expect(fakeHits.per).toBe(per);
    expect(Math.abs((fakeHits.value * 128 * 64) / noise - 1)).toBeLessThan(3 / Math.sqrt(fakeHits.hits));
    expect(fakeHits.hits).toBeGreaterThan(1000);
  });

  test('particles that poor tracking planes miss make the rate a limit', async () => {
    const { fakeHits } = (await analyse(beam(bench(), {}, {}, { efficiency: 0.85 }))).dut;
    expect([fakeHits.hits > 100, fakeHits.isUpperLimit, fakeHits.interval[0]]).toEqual([true, true, 0]);
  });

  test('a quiet sensor that is larger than the telescope gives a limit', async () => {
    const wide = { beam: { profile: 'flat', sizeMm: [14, 8] }, particles: 4000 } as const;
    const { fakeHits } = (await analyse(beam(bench({ columns: 600, rows: 400 }), {}, wide))).dut;
    expect([fakeHits.hits, fakeHits.isUpperLimit]).toEqual([0, true]);
    expect(fakeHits.pixels).toBeLessThan(424 * 212);
  });
});

describe.each(['triggered', 'triggerless'] as const)('the tables, %s', (timing) => {
  const geometry = bench({}, { name: 'ref', timeResolutionNs: 1 });
  const response = {
    ...HYBRID,
    efficiency: 0.9,
    timeWalkNs: 20,
    timeJitterNs: 2,
    noisePerEvent: 0.3,
    noiseRateHz: 1e5,
  };
  const sensors = geometry.planes.map(({ isDut }) =>
    isDut ? { ...response, signalElectrons: 3e6, thresholdElectrons: 1e5 } : { timeJitterNs: 3 },
  );
  const curve = Array.from({ length: ETA_KNOTS }, (_, knot) => 0.3 + (0.4 * knot) / (ETA_KNOTS - 1));
  const data = withDut(
    simulate(geometry, { timing, sensors, particles: 300, beam: { particlesPerEvent: 2, rateHz: 2e6 } }),
    {
      maskedPixels: [30 * 128 + 60],
      roi: rectangle(0, 5, 120, 64),
      regions: [{ name: 'middle', corners: rectangle(50, 20, 80, 50) }],
      calibration: pixelCalibration(
        'surrogate',
        new Float32Array(Array.from({ length: 128 * 64 }, (_, pixel) => [1 + (pixel % 7) / 50, 5, 4e6, 900]).flat()),
        new Uint8Array(128 * 64).fill(1),
      ),
      eta: [curve, []],
    },
  );
  const settings = { require: 'ref', inPixelCell: 2, inPixelBinsX: 1, inPixelBinsY: 2 };

  test("they give the summary's counts and the sensor's hits, whatever the batches", async () => {
    const { rows, pixels, summary } = await analyse(data, settings);
    expect(rows.length).toBe(2 * summary.tracks);
    for (const plane of [DUT, 7]) {
      const counted = rows.filter((row) => row.plane === plane && row.in_acceptance);
      const { matched, total } = summary.planes[plane].efficiency;
      expect([sum(counted.map((row) => row.matched)), counted.length]).toEqual([matched, total]);
    }
    const hits = new Set(hitsOf(data).map(({ plane, column, row, charge }) => String([plane, column, row, charge])));
    for (const row of rows) {
      const own = pixels.filter(({ track, plane }) => track === row.track && plane === row.plane);
      expect(own.length).toBe(row.size);
      expect(
        own.every(({ plane, column, row, raw_charge }) => hits.has(String([plane, column, row, raw_charge]))),
      ).toBe(true);
      if (row.matched) expect(sum(own.map(({ charge }) => charge)) / row.charge).toBeCloseTo(1, 5);
    }
    const small = await analyse(data, { ...settings, batchEvents: 7 });
    expect([small.rows, small.pixels, small.summary]).toEqual([rows, pixels, summary]);
  });

  test('a GPU gives the same rows and results, also where its sums overflow', async () => {
    const [cpu, gpu] = [await analyse(data, settings), await analyse(data, { ...settings, backend: 'gpu' })];
    const near = (row) =>
      Object.fromEntries(
        Object.entries<number>(row).map(([name, value]) => {
          const isNear = (other) => Object.is(other, value) || Math.abs(other - value) < 0.01 + 1e-4 * Math.abs(value);
          return [name, expect.toSatisfy(isNear, `near ${value}`)];
        }),
      );
    expect(gpu.rows).toEqual(cpu.rows.map(near));
    expect(gpu.pixels).toEqual(cpu.pixels.map(near));
    expect(gpu.dut.fakeHits).toEqual(cpu.dut.fakeHits);
    expect(sum(gpu.histograms.get('dut-in-pixel-charge-overflows/dut').bins)).toBeGreaterThan(5);
    for (const { id } of cpu.histograms.specs.filter(({ kind }) => /^dut-(?!.*overflows)/.test(kind))) {
      const [ours, theirs] = [await shown(gpu, id), await shown(cpu, id)];
      const apart = sum(theirs.bins.map((count, bin) => Math.abs(count - ours.bins[bin])));
      expect(apart, id).toBeLessThanOrEqual(0.03 * sum(theirs.bins.map(Math.abs)));
    }
  });
});
