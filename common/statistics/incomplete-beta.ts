// The one maintained package for this brings 230 others with it, too many for a page that needs a single function.

const TINY = 1e-300;
const TOLERANCE = 1e-14;
const MAX_TERMS = 100_000;

/** The regularised incomplete beta function I_x(a, b), for 0 < x < 1 and positive a, b of any size. */
export function incompleteBeta(x: number, a: number, b: number): number {
  const density = Math.exp(logPrefactor(x, a, b));
  return x < (a + 1) / (a + b + 2)
    ? density / (a * continuedFraction(x, a, b))
    : 1 - density / (b * continuedFraction(1 - x, b, a));
}

/** log(x^a (1 - x)^b / B(a, b)), expanded about the mean, as log-gammas of 1e10 would cancel to a few digits. */
function logPrefactor(x: number, a: number, b: number): number {
  const sum = a + b;
  const excess = x * sum - a;
  const stirling = stirlingRemainder(sum) - stirlingRemainder(a) - stirlingRemainder(b);
  const normalisation = 0.5 * Math.log((a * b) / (2 * Math.PI * sum)) + stirling;
  return a * Math.log1p(excess / a) + b * Math.log1p(Math.max(-1, -excess / b)) + normalisation;
}

/** What Stirling's formula lacks of log Γ(z). */
function stirlingRemainder(z: number): number {
  if (z < 20) return stirlingRemainder(z + 1) + (z + 0.5) * Math.log1p(1 / z) - 1;
  return 1 / (12 * z) - 1 / (360 * z ** 3) + 1 / (1260 * z ** 5);
}

/** 1 + d1 / (1 + d2 / (1 + ...)) of DLMF 8.17.22, by Lentz's method. */
function continuedFraction(x: number, a: number, b: number): number {
  let value = 1;
  let numeratorRatio = 1;
  let denominatorRatio = 0;
  for (let term = 1; term < MAX_TERMS; term++) {
    const m = term >> 1;
    const isOdd = term % 2 === 1;
    const coefficient = (x * (isOdd ? -(a + m) * (a + b + m) : m * (b - m))) / ((a + term - 1) * (a + term));
    denominatorRatio = 1 / (1 + coefficient * denominatorRatio || TINY);
    numeratorRatio = 1 + coefficient / numeratorRatio || TINY;
    const change = numeratorRatio * denominatorRatio;
    value *= change;
    // Even terms can be negligible long before the fraction has converged.
    if (isOdd && Math.abs(change - 1) < TOLERANCE) break;
  }
  return value;
}
