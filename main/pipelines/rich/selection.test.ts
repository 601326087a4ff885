import { expect, test } from 'vitest';
import { richSettingsSchema } from '../../../common/rich/rich.js';
import type { DecayName } from '../../simulation/rich/decays.js';
import { KaonGenerator } from '../../simulation/rich/generator.js';
import { Random } from '../../simulation/random.js';
import { ptolemyOffsetMm } from './cpu/almagest.js';
import { circleHits, reconstruct } from './rich.fixture.js';

const median = (values: (number | null)[]) =>
  values
    .filter((value) => value !== null)
    .sort((a, b) => a - b)
    .at(values.length >> 1);

/** Whole rings at their true places, so that only the kinematics are on trial. */
function trueRings(decay: DecayName, settings = {}, rings = 3, sigmaMm = 0) {
  const generator = new KaonGenerator({ seed: 8, settings: richSettingsSchema.parse(settings) });
  const random = new Random(8);
  return Array.from({ length: 300 }, () => ({
    positionsMm: generator
      .next(decay, 'geometrical')
      .tracks.slice(0, rings)
      .flatMap(({ ring }) => circleHits(ring.xMm, ring.yMm, ring.radiusMm, 14))
      .map((mm) => mm + sigmaMm * random.gaussian()),
  }));
}

test("without a magnet the thesis's masses are right; with it they are spoilt", async () => {
  const exact = { kickGeV: 0, beamSpreadGeV: 0.001 };
  const masses = async (events) => (await reconstruct('cpu', events)).results;
  expect(median((await masses(trueRings('signal', exact))).map((result) => result.invariantMassMeV))).toBeCloseTo(
    493.7,
    -0.7,
  );
  expect(median((await masses(trueRings('signal'))).map((result) => result.invariantMassMeV))).toBeGreaterThan(700);
  // The least of three assignments: the right one gives zero, within the scattering of the tracks.
  const excesses = (await masses(trueRings('signal', exact, 2))).map(
    (result) => result.missingMassExcessMeV ?? Infinity,
  );
  expect(excesses.filter((mev) => mev <= 20).length).toBeGreaterThan(270);
  expect(excesses.filter((mev) => Math.abs(mev) < 10).length).toBeGreaterThan(100);
});

test.each([
  ['signal', 'signalChi2', 'threePionChi2'],
  ['threePions', 'threePionChi2', 'signalChi2'],
] as const)('the fit of %s has the χ² of four constraints under its own hypothesis', async (decay, right, wrong) => {
  const { results } = await reconstruct('cpu', trueRings(decay, {}, 3, 5));
  const fitted = results.filter(({ rings }) => rings.length === 3);
  // The median of χ² with four degrees of freedom is 3.36.
  expect(median(fitted.map((result) => result[right]))).toBeCloseTo(3.36, -0.2);
  expect(median(fitted.map((result) => result[wrong]))).toBeGreaterThan(50);
});

test("Ptolemy's residual is scaled to the distance from the circle, wherever the fourth point lies", () => {
  const at = (angle: number, radius = 150) => [radius * Math.cos(angle), radius * Math.sin(angle)];
  const length = (p: number[], q: number[]) => Math.hypot(p[0] - q[0], p[1] - q[1]);
  const [a, b, c] = [at(0.2), at(0.9), at(2.5)];
  for (const angle of [0.5, 1.7, 4, 6]) {
    for (const offsetMm of [-5, 0, 5]) {
      const d = at(angle, 150 + offsetMm);
      const [ab, bc, ca] = [length(a, b), length(b, c), length(c, a)];
      expect(ptolemyOffsetMm(ab * length(d, c), bc * length(d, a), ca * length(d, b), ab * bc * ca)).toBeCloseTo(
        Math.abs(offsetMm),
        0.7,
      );
    }
  }
});
