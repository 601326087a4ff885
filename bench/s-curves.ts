import { normalShare } from '../common/statistics/normal.js';
import { fitSCurve } from '../main/devices/mupix/tuning/s-curve-fit.js';
import { Random } from '../main/simulation/random.js';
import type { Benchmark } from './measure.js';

const [PIXELS, STEPS, PULSES, REPEATS] = [64_000, 30, 50, 3];
const [THRESHOLD_V, DISPERSION_V, NOISE_V] = [0.175, 0.015, 0.0225];
/** A plane's link carries one hit in this time. */
const HIT_S = 1e-6;

export const sCurveBenchmark: Benchmark = {
  description: `S-curve fits of ${PIXELS} pixels with ${STEPS} steps of ${PULSES} pulses, always on the CPU`,
  run() {
    const random = new Random(1);
    const injectionsV = Array.from({ length: STEPS }, (_, step) => 0.07 + 0.007 * step);
    const thresholdsV = Array.from({ length: PIXELS }, () => THRESHOLD_V + DISPERSION_V * random.gaussian());
    const hits = thresholdsV.map((thresholdV) =>
      Uint32Array.from(injectionsV, (injectionV) => {
        const chance = normalShare((injectionV - thresholdV) / NOISE_V);
        let fired = 0;
        for (let pulse = 0; pulse < PULSES; pulse++) if (random.uniform() < chance) fired++;
        return fired;
      }),
    );
    let pulls: number[] = [];
    const rates = Array.from({ length: REPEATS }, () => {
      const startMs = performance.now();
      const fits = hits.map((counts) => fitSCurve(injectionsV, counts, PULSES));
      const rate = (1000 * PIXELS) / (performance.now() - startMs);
      pulls = fits.flatMap((fit, pixel) => (fit ? (fit.thresholdV - thresholdsV[pixel]) / fit.thresholdErrorV : []));
      return rate;
    });
    const width = Math.sqrt(pulls.reduce((sum, pull) => sum + pull * pull, 0) / pulls.length);
    if (!(Math.abs(width - 1) < 0.2)) throw new Error(`The pulls are ${width} wide`);
    const collected = `their data comes in at ${Math.round(1 / (STEPS * PULSES * HIT_S))} pixels/s`;
    return Promise.resolve({
      unit: 'pixels/s',
      rates,
      check: `${pulls.length} fits, pulls ${width.toFixed(2)} wide; ${collected}`,
    });
  },
};
