import { incompleteBeta } from './incomplete-beta.js';

const RELATIVE_TOLERANCE = 1e-13;

/** The exact central interval of an efficiency from k successes in n trials. Null without trials. */
export function clopperPearson(k: number, n: number, confidence: number = 0.6827): [number, number] | null {
  if (!(k >= 0 && k <= n)) throw new RangeError(`${k} successes in ${n} trials are impossible`);
  if (!(confidence > 0 && confidence < 1)) throw new RangeError(`Confidence ${confidence} is not between 0 and 1`);
  if (n === 0) return null;
  // Floating point resolves limits near 0 far better than near 1, so work with the rarer outcome.
  const rarer = Math.min(k, n - k);
  const tail = (1 - confidence) / 2;
  const lower = rarer === 0 ? 0 : betaQuantile(tail, rarer, n - rarer + 1);
  const upper = betaQuantile(1 - tail, rarer + 1, n - rarer);
  return rarer === k ? [lower, upper] : [1 - upper, 1 - lower];
}

function betaQuantile(probability: number, a: number, b: number): number {
  let [low, high] = [0, 1];
  while (high - low > RELATIVE_TOLERANCE * high) {
    const middle = (low + high) / 2;
    if (incompleteBeta(middle, a, b) < probability) low = middle;
    else high = middle;
  }
  return (low + high) / 2;
}
