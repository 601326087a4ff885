import { expect, test } from 'vitest';
import { foldedLandau } from './landau.js';

const MODE = -0.22278298;

// From SciPy's `landau`, in Landau's own variable.
test.each([
  [-3, 6.737286e-4, 8.592127e-5],
  [-2, 0.04398548, 0.01409436],
  [MODE, 0.1806556, 0.2467226],
  [1.03, 0.143937, 0.4553553],
  [20, 3.004979e-3, 0.9434626],
  [100, 1.076112e-4, 0.989571],
])('without a Gaussian it is the Landau distribution at λ = %f', (lambda, density, share) => {
  const found = foldedLandau({ mpv: MODE, width: 1, sigma: 0 })(lambda);
  expect(found.density / density).toBeCloseTo(1, 3);
  expect(found.share).toBeCloseTo(share, 5);
});

test.each([0.3, 4, 40])('the derivatives are those of the share, with σ = %f', (sigma) => {
  const shape = { mpv: 100, width: 4, sigma };
  const step = 1e-3;
  for (const x of [93, 104, 150]) {
    const { share, density, byWidth, byVariance } = foldedLandau(shape)(x);
    const slope = (changed: object): number => (foldedLandau({ ...shape, ...changed })(x).share - share) / step;
    expect(slope({ mpv: 100 + step })).toBeCloseTo(-density, 4);
    expect(slope({ width: 4 + step })).toBeCloseTo(byWidth, 3);
    expect(slope({ sigma: Math.sqrt(sigma ** 2 + step) })).toBeCloseTo(byVariance, 4);
  }
});
