import { expect, test } from 'vitest';
import { telescopeSettingsSchema } from '../../../../../common/telescope/telescope.js';
import { Random } from '../../../../simulation/random.js';
import { DEGREE_RAD, reconstruct, simulate, telescope, withPlanes } from '../../telescope.fixture.js';
import { etaAt } from './curve.js';
import { judgeEta } from './judge.js';
import { withEtaStep } from './step.js';

const DUT = 3;
const TRACKER = { columns: 1152, rows: 576, pitchMm: [0.0184, 0.0184] };
const TILTED = { isDut: true, orientationRad: [0, 12 * DEGREE_RAD, 0] };
const geometry = telescope([TRACKER, TRACKER, TRACKER, TILTED, TRACKER, TRACKER, TRACKER]);

function beam(thicknessUm, thresholdElectrons, { seed = 1, particles = 2000, ...more } = {}) {
  const size = { thicknessMm: thicknessUm / 1000, signalElectrons: 75 * thicknessUm, diffusionMm: 0.004 };
  const dut = { readout: 'analogue', ...size, thresholdElectrons, noiseElectrons: 100, ...more };
  const sensors = geometry.planes.map(({ isDut }) => (isDut ? dut : {}));
  return simulate(geometry, { sensors, momentumGeV: 120, seed, particles });
}

/** `fit` stands for the reports of an alignment. */
function lastReport(data, eta, fit = []) {
  const setup = { ...data, settings: telescopeSettingsSchema.parse(data.settings) };
  return [...withEtaStep(fit, { setup, packets: () => data.packets, method: 'least-squares', eta })].at(-1);
}

const rmsXUm = async (data) => (await reconstruct(data)).summary.planes[DUT].residual.rmsUm[0];

test.for([
  [100, 500, 'analogue'],
  [150, 1000, 'tot'],
  [300, 1500, 'analogue'],
])('at 12°, η narrows x by over 10 % in other data: %i µm, %i e, %s', async ([thicknessUm, threshold, readout]) => {
  const [taught, tried] = [1, 2].map((seed) => beam(thicknessUm, threshold, { seed, readout, totGainElectrons: 1000 }));
  const { after, notes, onlyEta } = lastReport(taught, 'only');
  expect(await rmsXUm({ ...tried, geometry: after })).toBeLessThan(0.9 * (await rmsXUm(tried)));
  expect([onlyEta, notes[0]]).toEqual([true, expect.stringMatching(/^η of "p3" in x, from .* narrows/)]);
  expect(withPlanes(after, () => ({ eta: undefined }))).toEqual(geometry);
});

test('an earlier curve, and a small misalignment, change nothing in what is learnt', () => {
  const data = beam(150, 1000);
  const { after } = lastReport(data, 'only');
  expect(lastReport({ ...data, geometry: after }, 'only').after).toEqual(after);
  const shifted = withPlanes(geometry, ({ isDut, positionMm }) => isDut && { positionMm: [0.005, 0, positionMm[2]] });
  const curve = lastReport({ ...data, geometry: shifted }, 'only').after.planes[DUT].eta[0];
  for (const centre of [0.2, 0.5, 0.8])
    expect(etaAt(curve, centre)).toBeCloseTo(etaAt(after.planes[DUT].eta[0], centre), 2);
});

test('binary pixels, too few clusters and tracks outside the region of interest teach nothing', () => {
  const binary = lastReport(beam(150, 1000, { readout: 'binary', particles: 500 }), 'only');
  expect([binary.after, binary.notes[0]]).toEqual([geometry, expect.stringContaining('binary readout')]);
  const roi = JSON.parse('[[120, 60], [130, 60], [130, 70], [120, 70]]');
  const narrow = withPlanes(geometry, ({ isDut }) => isDut && { roi });
  const few = lastReport({ ...beam(150, 1000, { particles: 500 }), geometry: narrow }, 'only');
  expect([few.after, few.notes[0]]).toEqual([narrow, expect.stringContaining('since it takes 100')]);
});

test('a DUT that is off by most of a pixel teaches nothing', () => {
  const off = withPlanes(geometry, ({ isDut, positionMm }) => isDut && { positionMm: [0.035, 0.035, positionMm[2]] });
  const { after, notes } = lastReport({ ...beam(150, 1000), geometry: off }, 'only');
  expect([after, notes[0]]).toEqual([off, expect.stringContaining('align them too')]);
});

test('an alignment without η keeps a curve unless it finds another tilt, and says which', () => {
  const eta = [Array.from({ length: 33 }, (_, knot) => knot / 32), []];
  const before = withPlanes(geometry, ({ isDut }) => isDut && { eta });
  const fitted = (tiltDeg) => {
    const after = withPlanes(before, ({ isDut }) => isDut && { orientationRad: [0, tiltDeg * DEGREE_RAD, 0] });
    const report = lastReport({ geometry: before, settings: {} }, undefined, [
      { status: 'converged', notes: [], before, after },
    ]);
    return [report.after.planes[DUT].eta, report.notes];
  };
  expect(fitted(12.5)).toEqual([eta, [expect.stringContaining('keeps its η correction')]]);
  expect(fitted(15)).toEqual([undefined, [expect.stringContaining('its tilt has changed by 3.0°')]]);
});

test('the curve is the true one despite the track error and chance matches, and none is kept where none is due', () => {
  const random = new Random(5, 0);
  const matchesUnder = (truth) =>
    Array.from({ length: 20_000 }, (_, at) => {
      const centre = random.uniform();
      const error = at % 50 === 0 ? 6 * random.uniform() - 3 : 0.1 * random.gaussian();
      return { centre, residual: centre - truth(centre) + error };
    });
  const bent = (centre) => centre + 0.1 * Math.sin(2 * Math.PI * centre);
  const { outcome, curve } = judgeEta(matchesUnder(bent));
  expect(outcome).toBe('learnt');
  expect(Math.max(...curve.map((value, knot) => Math.abs(value - bent(knot / 32))))).toBeLessThan(0.02);
  expect(judgeEta(matchesUnder((centre) => centre)).outcome).toBe('no-gain');
});
