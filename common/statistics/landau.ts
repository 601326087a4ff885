import { normalDensity } from './normal.js';
import { sum } from './sum.js';

/** Where the standard Landau density is highest. */
const MODE = -0.22278298;
/** A ten-millionth of the distribution lies below the table. */
const [FIRST, STEP, POINTS] = [-3.6, 0.1, 2048];
const LAST = FIRST + STEP * (POINTS - 1);
const REACH_SIGMAS = 5.2;

/** A Landau distribution folded with a Gaussian. */
export interface FoldedLandau {
  mpv: number;
  width: number;
  sigma: number;
}

/** The share of the distribution below a value, with its derivatives. */
export interface FoldedShare {
  share: number;
  density: number;
  byWidth: number;
  /** By the Gaussian's variance: by σ, the derivative would vanish at zero. */
  byVariance: number;
}

/** From Landau's integral, density(λ) = ∫ exp(−t ln t − λt) sin(πt) dt / π, summed in equal steps of ln t. */
function tabulate(): { shares: Float64Array; densities: Float64Array } {
  const [shares, densities] = [new Float64Array(POINTS).fill(1), new Float64Array(POINTS)];
  const logStep = 0.025;
  for (let logT = -22; logT < 4.3; logT += logStep) {
    const t = Math.exp(logT);
    const decay = Math.exp(-STEP * t);
    let term = (logStep * Math.exp(-t * (logT + FIRST)) * Math.sin(Math.PI * t)) / Math.PI;
    for (let point = 0; point < POINTS && Math.abs(term) > 1e-18; point++, term *= decay) {
      shares[point] -= term;
      densities[point] += t * term;
    }
  }
  return { shares, densities };
}

let table: ReturnType<typeof tabulate> | undefined;

/** The time that one value takes grows with σ / width. */
export function foldedLandau({ mpv, width, sigma }: FoldedLandau): (x: number) => FoldedShare {
  const { shares, densities } = (table ??= tabulate());
  // Equal steps are exact to many digits once they resolve both the Gaussian and the Landau.
  const pullStep = Math.min(1.1, width / sigma);
  const reach = Math.floor(REACH_SIGMAS / pullStep);
  const heights = Float64Array.from({ length: 2 * reach + 1 }, (_, node) => normalDensity((node - reach) * pullStep));
  const total = sum(heights);
  const weights = heights.map((height) => height / total);
  const shift = (pullStep * sigma) / width;
  return (x) => {
    let share = 0;
    let density = 0;
    let moment = 0;
    let slope = 0;
    for (let node = 0; node < weights.length; node++) {
      const lambda = (x - mpv) / width + MODE - (node - reach) * shift;
      if (lambda <= FIRST) break;
      const weight = weights[node];
      let height: number;
      if (lambda >= LAST) {
        const above = ((1 - shares[POINTS - 1]) * LAST) / lambda;
        share += weight * (1 - above);
        height = above / lambda;
      } else {
        // The cubic that has the tabulated share and density at both ends of the step.
        const point = Math.floor((lambda - FIRST) / STEP);
        const part = (lambda - FIRST) / STEP - point;
        const rise = (shares[point + 1] - shares[point]) / STEP;
        const cubic = densities[point] + densities[point + 1] - 2 * rise;
        const square = rise - densities[point] - cubic;
        share += weight * (shares[point] + STEP * part * (densities[point] + part * (square + part * cubic)));
        height = densities[point] + part * (2 * square + 3 * part * cubic);
        slope += (weight * (2 * square + 6 * part * cubic)) / STEP;
      }
      density += weight * height;
      moment += weight * height * (lambda - MODE);
    }
    return { share, density: density / width, byWidth: -moment / width, byVariance: slope / (2 * width * width) };
  };
}
