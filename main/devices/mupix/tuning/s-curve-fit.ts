import { normalDensity, normalShare } from '../../../../common/statistics/normal.js';

/** The chance of a stray hit or miss at any step, so that one of them cannot drag the fit. */
const STRAY_SHARE = 1e-4;
/** Further from the threshold, a step tells nothing about it. */
const TELLING_SIGMAS = 6;
const MAX_ITERATIONS = 40;
/** In units of the threshold's error. */
const TOLERANCE = 0.01;
const DEVIANCE_SIGMAS = 6;
/** Both plateaus must be in sight. */
const MARGIN_SIGMAS = 1;

export interface SCurveFit {
  thresholdV: number;
  thresholdErrorV: number;
  noiseV: number;
}

/** The area above the curve gives its middle, and that of p (1 - p) its width. */
function firstGuess(injectionsV: readonly number[], hits: ArrayLike<number>, pulses: number): [number, number] {
  let [thresholdV, spreadV] = [injectionsV[0], 0];
  for (let step = 1; step < injectionsV.length; step++) {
    const widthV = injectionsV[step] - injectionsV[step - 1];
    const share = Math.min(1, (hits[step] + hits[step - 1]) / 2 / pulses);
    thresholdV += (1 - share) * widthV;
    spreadV += share * (1 - share) * widthV;
  }
  return [thresholdV, Math.sqrt(Math.PI) * spreadV];
}

const chanceOf = (share: number): number => STRAY_SHARE + (1 - 2 * STRAY_SHARE) * share;

function describes(fit: SCurveFit, injectionsV: readonly number[], hits: ArrayLike<number>, pulses: number): boolean {
  const steps = injectionsV.length;
  const marginV = MARGIN_SIGMAS * fit.noiseV;
  if (fit.thresholdV - marginV < injectionsV[0] || fit.thresholdV + marginV > injectionsV[steps - 1]) return false;
  let deviance = 0;
  for (let step = 0; step < steps; step++) {
    const expected = pulses * chanceOf(normalShare((injectionsV[step] - fit.thresholdV) / fit.noiseV));
    const fired = Math.min(pulses, hits[step]);
    if (fired > 0) deviance += 2 * fired * Math.log(fired / expected);
    if (fired < pulses) deviance += 2 * (pulses - fired) * Math.log((pulses - fired) / (pulses - expected));
  }
  return deviance <= steps + DEVIANCE_SIGMAS * Math.sqrt(2 * steps);
}

/**
 * Binomial maximum likelihood of an error function, by Fisher scoring; the error is from the Fisher information.
 * Null if it does not converge, lies at the end of the range, or does not describe the hits.
 */
export function fitSCurve(injectionsV: readonly number[], hits: ArrayLike<number>, pulses: number): SCurveFit | null {
  let [thresholdV, noiseV] = firstGuess(injectionsV, hits, pulses);
  for (let iteration = 0; iteration < MAX_ITERATIONS && noiseV > 0; iteration++) {
    // Score and information for the threshold in units of the noise, and for the logarithm of the noise.
    let [score0, score1, info00, info01, info11] = [0, 0, 0, 0, 0];
    for (let step = 0; step < injectionsV.length; step++) {
      const sigmas = (injectionsV[step] - thresholdV) / noiseV;
      if (Math.abs(sigmas) > TELLING_SIGMAS) continue;
      const density = normalDensity(sigmas);
      const chance = chanceOf(normalShare(sigmas, density));
      const weight = density / (chance * (1 - chance));
      const shortfall = weight * (pulses * chance - Math.min(pulses, hits[step]));
      const information = pulses * weight * density;
      score0 += shortfall;
      score1 += shortfall * sigmas;
      info00 += information;
      info01 += information * sigmas;
      info11 += information * sigmas * sigmas;
    }
    const determinant = info00 * info11 - info01 * info01;
    if (!(determinant > 0)) return null;
    const shift = (info11 * score0 - info01 * score1) / determinant;
    const logWidthStep = (info00 * score1 - info01 * score0) / determinant;
    // Later steps are damped, because a stray hit can make the scoring swing.
    const damping = Math.min(1, 0.5 / Math.max(Math.abs(shift), Math.abs(logWidthStep))) * (iteration < 8 ? 1 : 0.4);
    thresholdV += damping * shift * noiseV;
    noiseV *= Math.exp(damping * logWidthStep);
    const error = Math.sqrt(info11 / determinant);
    if (Math.max(Math.abs(shift), Math.abs(logWidthStep)) < TOLERANCE * error) {
      const fit = { thresholdV, thresholdErrorV: error * noiseV, noiseV };
      return error < 1 && describes(fit, injectionsV, hits, pulses) ? fit : null;
    }
  }
  return null;
}
