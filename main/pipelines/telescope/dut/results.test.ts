import { describe, expect, test } from 'vitest';
import { binCentre } from '../../../../common/histograms/histogram.js';
import { sum } from '../../../../common/statistics/sum.js';
import { misalignmentSymptom } from '../../../../common/telescope/misalignment.js';
import { telescopeFigures } from '../figures.js';
import { hitsOf, packetsOf, withPlanes } from '../telescope.fixture.js';
import { analyse, beam, bench, DUT, HYBRID, mean, rectangle, rms, shown, withDut } from './dut.fixture.js';

const expectWithin = (value, truth, share) =>
  expect(Math.abs(value / truth - 1), `${value} for ${truth}`).toBeLessThan(share);

/** RMS of a position in the table against the particle's own, in µm. There is one particle in each event. */
const errorUm = (rows, { particles }, column, axis) =>
  1000 * rms(rows.map((row) => row[column] - particles[row.event].crossings[DUT].localMm[axis]));

describe('charge', () => {
  test.each([0.6, 11_000, 400_000])('the most probable value of %d is found, whatever the unit', async (signal) => {
    const response = {
      ...HYBRID,
      signalElectrons: signal,
      thresholdElectrons: signal / 30,
      noiseElectrons: signal / 40,
    };
    const outcome = await analyse(beam(bench(), response, { particles: 5000 }));
    const { fit } = outcome.dut.charge.cluster;
    expectWithin(fit.mpv, signal, 0.02);
    expectWithin(fit.width, 0.08 * signal, 0.1);
    const { spec, bins } = await shown(outcome, 'dut-cluster-charge/dut');
    expect(spec.x.bins).toBeGreaterThan(50);
    expect(sum(bins) / outcome.dut.matched).toBeGreaterThan(0.95);
  });

  test('it grows with the path through a tilted sensor', async () => {
    const geometry = bench({ orientationRad: [0, Math.PI / 4, 0], columns: 200 });
    const { dut } = await analyse(beam(geometry, { ...HYBRID, fluctuatesAlongPath: true }, { particles: 5000 }));
    expectWithin(dut.charge.cluster.fit.mpv, 11_000 * Math.SQRT2, 0.02);
    expect(dut.resolution[0].byWidth[3].clusters).toBeGreaterThan(dut.matched / 2);
  });

  test('ToT has a bin for each count, and a calibration gives electrons', async () => {
    const data = beam(bench(), { ...HYBRID, readout: 'tot', totGainElectrons: 500, totOffsetElectrons: 200 });
    const raw = await analyse(data);
    const { x } = (await shown(raw, 'dut-seed-charge/dut')).spec;
    expect([x.min, x.max - x.min, raw.dut.charge.unit]).toEqual([-0.5, x.bins, '']);
    expectWithin(
      raw.dut.charge.cluster.mean,
      mean(raw.rows.filter((row) => row.matched && row.in_acceptance).map((row) => row.charge)),
      0.002,
    );
    for (const calibration of [
      { model: 'polynomial', coefficients: [200, 500, 0, 0] },
      { model: 'surrogate', coefficients: [1 / 500, -200 / 500, 0, 0] },
    ] as const) {
      const { charge } = (await analyse(withDut(data, { calibration }))).dut;
      expect(charge.unit).toBe('e');
      expectWithin(charge.cluster.fit.mpv, 11_000, 0.02);
    }
  });

  test('a binary readout has none', async () => {
    const { dut } = await analyse(beam(bench(), {}, { particles: 500 }));
    expect([dut.matched > 400, dut.charge, dut.timing]).toEqual([true, null, null]);
  });
});

describe('resolution', () => {
  const fine = bench({ pitchMm: [0.025, 0.025], columns: 256, rows: 128 });
  const data = beam(fine, {}, { momentumGeV: 2 });

  test.each([
    ['as they are', data, {}],
    ['left out', { ...data, geometry: withPlanes(data.geometry, () => ({ resolutionMm: undefined })) }, {}],
    ['with twice the momentum', data, { momentumGeV: 4, maxChi2PerNdf: 40 }],
  ] as const)(
    "pointing and intrinsic resolution are true with the planes' resolutions %s",
    async (_, given, settings) => {
      const { rows, dut } = await analyse(given, settings);
      const matched = rows.filter((row) => row.in_acceptance && row.matched);
      ['x', 'y'].forEach((name, axis) => {
        const { pointingUm, intrinsicUm } = dut.resolution[axis];
        const truthUm = errorUm(matched, data, `cluster_${name}_mm`, axis);
        expectWithin(pointingUm.value, errorUm(matched, data, `${name}_mm`, axis), 0.05);
        expectWithin(intrinsicUm.value, truthUm, 0.05);
        expect(Math.abs(intrinsicUm.value - truthUm)).toBeLessThan(2 * intrinsicUm.error);
      });
    },
  );

  test('straight tracks point too poorly to resolve so fine a sensor, and it says so', async () => {
    const sharing = beam(fine, { ...HYBRID, diffusionMm: 0.008 }, { momentumGeV: 2 });
    const { rows, dut } = await analyse(sharing, { fit: 'straight' });
    const counted = rows.filter((row) => row.in_acceptance);
    expectWithin(dut.resolution[0].pointingUm.value, errorUm(counted, sharing, 'x_mm', 0), 0.06);
    expect(dut.resolution.map(({ intrinsicUm }) => intrinsicUm)).toEqual([null, null]);
  });

  test.each([
    ['binary', {}],
    ['analogue', HYBRID],
  ])('that of %s pixels of 50 µm is true', async (_, response) => {
    const given = beam(bench(), response);
    const { rows, dut } = await analyse(given);
    const matched = rows.filter((row) => row.in_acceptance && row.matched);
    expectWithin(dut.resolution[0].intrinsicUm.value, errorUm(matched, given, 'cluster_x_mm', 0), 0.02);
    expectWithin(mean(matched.map((row) => row.error_x_um)), errorUm(matched, given, 'x_mm', 0), 0.08);
    for (const width of [1, 2]) {
      const own = matched.filter((row) => row.width_y === width).map((row) => row.residual_y_um);
      expect(dut.resolution[1].byWidth[width - 1].clusters).toBe(own.length);
      expectWithin(dut.resolution[1].byWidth[width - 1].residualUm, rms(own), 0.03);
    }
  });
});

describe('timing', () => {
  const walking = { ...HYBRID, diffusionMm: 0.012, thresholdElectrons: 1000, timeWalkNs: 50, timeJitterNs: 2 };
  const timed = (dut, trackerJitterNs, geometry = bench()) =>
    beam(geometry, dut, { timing: 'triggerless' }, { timeJitterNs: trackerJitterNs });

  test.each([0, 4])('time walk is learnt, and trackers of %d ns are taken out', async (jitterNs) => {
    const outcome = await analyse(timed(walking, jitterNs));
    const { resolutionNs, correctedResolutionNs, referenceNs, rowSpreadNs } = outcome.dut.timing;
    expectWithin(correctedResolutionNs.value, 2, 0.05);
    expect(resolutionNs.value).toBeGreaterThan(2.8);
    expect(Math.abs(referenceNs - jitterNs / Math.sqrt(6))).toBeLessThan(0.06);
    expect(rowSpreadNs).toBeLessThan(0.3);

    const walk = await shown(outcome, 'dut-time-walk/dut');
    const full = [...walk.ratios.keys()].filter((bin) => walk.denominator[bin] > 200);
    expect(full.length).toBeGreaterThan(5);
    for (const bin of full)
      expect(Math.abs(walk.ratios[bin] - (50 * 1000) / 10 ** binCentre(walk.spec.x, bin))).toBeLessThan(0.6);
  });

  test('time walk far beyond the jitter leaves nothing in the corrected resolution', async () => {
    const { timing } = (await analyse(timed({ ...HYBRID, timeWalkNs: 600, timeJitterNs: 1 }, 0))).dut;
    expectWithin(timing.correctedResolutionNs.value, 1, 0.05);
  });

  test('a coarse clock gives its step over √12', async () => {
    const data = timed(HYBRID, 0);
    const hits = hitsOf(data).map((hit) =>
      hit.plane === DUT ? { ...hit, time: 25 * Math.round(hit.time / 25) } : hit,
    );
    const { timing } = (await analyse({ ...data, packets: packetsOf(hits.sort((a, b) => a.time - b.time)) })).dut;
    expectWithin(timing.resolutionNs.value, 25 / Math.sqrt(12), 0.03);
  });

  test('bins that hide only the corrected peak get a hint', async () => {
    const { timing, hints } = (await analyse(timed({ ...HYBRID, timeWalkNs: 100, timeJitterNs: 0.1 }, 0))).dut;
    expect([timing.resolutionNs.value > 0.5, timing.correctedResolutionNs]).toEqual([true, null]);
    expect(hints).toEqual([expect.stringContaining('smaller time_range')]);
  });

  test('the efficiency in a window is that of the rows, and the delay over rows is measured', async () => {
    const outcome = await analyse(
      timed({ ...HYBRID, efficiency: 0.9, timeJitterNs: 5, timeDelayNs: 20, delayPerRowNs: 0.2 }, 0),
    );
    const counted = outcome.rows.filter((row) => row.in_acceptance);
    const { meanNs, rowSpreadNs } = outcome.dut.timing;
    expectWithin(rowSpreadNs, 0.2 * rms(counted.map(({ row }) => row)), 0.06);
    const { ratios } = await shown(outcome, 'dut-window-efficiency/dut');
    const within = counted.filter((row) => Math.abs(row.time_residual_ns - meanNs) < 5).length;
    expectWithin(ratios[9], within / counted.length, 0.02);
    expect(ratios.at(-1)).toBe(outcome.dut.matched / outcome.dut.total);
    const times = await shown(outcome, 'dut-in-pixel-time/dut');
    expectWithin(sum(times.bins) / sum(times.denominator), meanNs, 0.002);
  });

  test('a DUT whose hits miss the time window is told its offset, and is neither noisy nor unaligned', async () => {
    const { dut, summary } = await analyse(timed({ ...HYBRID, timeJitterNs: 5, timeDelayNs: 300 }, 1));
    expect([dut.hints, dut.fakeHits]).toEqual([[expect.stringContaining('Add -300 ns')], null]);
    expect(misalignmentSymptom(summary)).toBeUndefined();
  });

  test.each([
    [3, 4, 0],
    [10_000, 4 * Math.SQRT2, 1],
  ])('a required plane that states %d ns leaves %d ns', async (statedNs, expectedNs, hints) => {
    const geometry = bench({}, { name: 'ref', timeResolutionNs: statedNs });
    const sensors = geometry.planes.map(({ name }) => ({ timeJitterNs: name === 'ref' ? Math.min(statedNs, 4) : 4 }));
    const { dut } = await analyse(beam(geometry, {}, { timing: 'triggerless', sensors }), { require: 'ref' });
    expectWithin(dut.timing.resolutionNs.value, expectedNs, 0.05);
    expect(dut.hints).toHaveLength(hints);
  });

  test('a range that misses the peak, or whose bins hide it, gets a hint', async () => {
    const data = timed({ ...HYBRID, timeJitterNs: 0.1, timeDelayNs: 60 }, 0);
    expect((await analyse(data, { timeRangeNs: 20 })).dut.hints).toEqual([
      expect.stringMatching(/100 % .* beyond ±20 ns, around 56/),
    ]);
    const cutOff = await analyse(timed({ ...HYBRID, timeJitterNs: 12 }, 0), { timeRangeNs: 10 });
    expect([cutOff.dut.hints.length, cutOff.dut.timing.resolutionNs]).toEqual([1, null]);
    const early = withDut(data, { timeOffsetNs: -59.5 });
    expect((await analyse(early)).dut.hints).toEqual([expect.stringContaining('smaller time_range')]);
    const { hints, timing } = (await analyse(early, { timeRangeNs: 12.5 })).dut;
    expect(hints).toEqual([]);
    expectWithin(timing.resolutionNs.value, 0.1, 0.1);
  });
});

describe('maps', () => {
  const flat = { beam: { profile: 'flat', sizeMm: [3.5, 1.9] }, particles: 12_000 } as const;
  const data = beam(bench(), HYBRID, flat);

  test('clusters are largest in the corners of a pixel, also in a cell of 2 × 2', async () => {
    const one = await shown(await analyse(data, { inPixelBinsX: 5, inPixelBinsY: 3 }), 'dut-in-pixel-size/dut');
    expect(one.ratios[7]).toBeCloseTo(1, 2);
    expect(Math.min(...[0, 4, 10, 14].map((bin) => one.ratios[bin]))).toBeGreaterThan(2);

    const evenColumnsOnly = hitsOf(data).filter(({ plane, column }) => plane !== DUT || column % 2 === 0);
    const settings = { inPixelCell: 2, inPixelBinsX: 6, inPixelBinsY: 1 };
    const outcome = await analyse({ ...data, packets: packetsOf(evenColumnsOnly) }, settings);
    for (const id of ['dut-in-pixel-efficiency/dut', 'in-pixel-efficiency/dut']) {
      const { spec, ratios } = await shown(outcome, id);
      expect([spec.x.max, ratios[1], ratios[4]]).toEqual([50, 1, expect.closeTo(0, 1)]);
    }
  });

  test('a dead pixel, and the edge, show in the efficiency', async () => {
    const alive = hitsOf(data).filter(({ plane, column }) => plane !== DUT || column < 40 || column > 42);
    const outcome = await analyse({ ...data, packets: packetsOf(alive) });
    const pixels = await shown(outcome, 'dut-pixel-efficiency/dut');
    const inColumn = (bins, column) => sum(bins.filter((_, bin) => bin % 128 === column));
    expect([41, 50].map((column) => inColumn(pixels.bins, column) / inColumn(pixels.denominator, column))).toEqual([
      0, 1,
    ]);
    const { spec, bins, denominator } = await shown(outcome, 'dut-edge-efficiency-x/dut');
    const share = (isChosen) => {
      const chosen = (_, bin) => isChosen(binCentre(spec.x, bin));
      return sum(bins.filter(chosen)) / sum(denominator.filter(chosen));
    };
    expect([share((um) => um < -10), share((um) => um > 10)]).toEqual([0, 1]);
  });

  test('regions have results and figures of their own, and an roi limits the residuals', async () => {
    const weakRight = hitsOf(data)
      .filter(({ plane, column, time }) => plane !== DUT || column < 64 || time % 4 > 0)
      .map((hit) => (hit.plane === DUT && hit.column >= 64 ? { ...hit, charge: hit.charge / 2 } : hit));
    const regions = [
      { name: 'left', corners: rectangle(0, 0, 62, 64) },
      { name: 'right', corners: rectangle(66, 0, 128, 64) },
    ];
    const given = withDut({ ...data, packets: packetsOf(weakRight) }, { regions });
    const { dut, summary, rows } = await analyse(given);
    const [left, right] = dut.regions;
    expect(left.matched).toBe(left.total);
    expect(right.total).toBe(rows.filter((row) => row.region_right).length);
    const figures = Object.fromEntries(telescopeFigures(summary).map(({ id, value }) => [id, value]));
    expectWithin(figures['dut.right.efficiency'], 75, 0.03);
    expectWithin(figures['dut.left.charge_mpv'], 11_000, 0.02);
    expectWithin(figures['dut.right.charge_mpv'], 5500, 0.02);

    const limited = withDut(given, { roi: rectangle(10, 10, 40, 50) });
    const entries = ({ histograms }) => sum(histograms.get('residual-x/dut').bins);
    const inRoi = await analyse(limited);
    expect(entries(inRoi)).toBe(inRoi.plane.efficiency.matched);
    expect(entries(await analyse(limited, { residualArea: 'matrix' }))).toBe(rows.filter((row) => row.matched).length);
  });
});
