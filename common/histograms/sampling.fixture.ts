import type { Axis } from './histogram.js';

export type Draw = Record<'uniform' | 'gaussian' | 'landau', () => number>;

/** The same numbers every time. */
export function randomDraws(): Draw {
  let state = 20_261_001;
  const uniform = (): number => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
  return {
    uniform,
    gaussian: () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform()),
    // Chambers, Mallows and Stuck's method for stable laws, with the peak moved to zero.
    landau: () => {
      const angle = Math.PI * uniform();
      return Math.log(angle / Math.sin(angle) / -Math.log(uniform())) - angle / Math.tan(angle) + 0.22278;
    },
  };
}

/** Values outside the axis, and NaN, are drawn but not filled. */
export function filled(axis: Axis, draws: number, value: (draw: Draw) => number, draw = randomDraws()): Float64Array {
  const bins = new Float64Array(axis.bins);
  for (let drawn = 0; drawn < draws; drawn++) {
    const bin = Math.floor(((value(draw) - axis.min) / (axis.max - axis.min)) * axis.bins);
    if (bin >= 0 && bin < axis.bins) bins[bin]++;
  }
  return bins;
}
