import { clopperPearson } from './clopper-pearson.js';

/** Beyond this count the interval is symmetric to a per cent of its width. */
const LARGE_COUNT = 10_000;
/** With this many trials, a binomial count is a Poisson count. */
const TRIALS = 1e10;

/** The mean that this count excludes with 95 % confidence. */
export function poissonUpperLimit(count: number): number {
  if (count === 0) return -Math.log(0.05);
  return count > LARGE_COUNT ? count + 1.645 * Math.sqrt(count) : clopperPearson(count, TRIALS, 0.9)![1] * TRIALS;
}

/** The central 68.3 % interval of a Poisson mean (Garwood's). */
export function poissonInterval(count: number): [number, number] {
  if (count > LARGE_COUNT) return [count - Math.sqrt(count), count + Math.sqrt(count)];
  const [low, high] = clopperPearson(count, TRIALS)!;
  return [low * TRIALS, high * TRIALS];
}

/** A count over its exposure, with its 68.3 % interval. Without counts, the 95 % upper limit. */
export function countRate(
  count: number,
  exposure: number,
): { value: number; interval: [number, number]; isUpperLimit: boolean } {
  const isUpperLimit = count === 0;
  const [low, high] = isUpperLimit ? [0, poissonUpperLimit(0)] : poissonInterval(count);
  return { value: (isUpperLimit ? high : count) / exposure, interval: [low / exposure, high / exposure], isUpperLimit };
}
