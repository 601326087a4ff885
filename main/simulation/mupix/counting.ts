import type { Random } from '../random.js';

const GAUSSIAN_FROM = 100;

/** Takes hits, with times on the detector's clock. */
export interface HitSink {
  add(column: number, row: number, timeNs: number, totNs: number): void;
}

/** A Poisson number, in a time that does not grow with its mean. */
export function drawCount(mean: number, random: Random): number {
  return mean < GAUSSIAN_FROM ? random.poisson(mean) : Math.round(mean + Math.sqrt(mean) * random.gaussian());
}

/** Until the next of a random series of events; infinite at rate 0. */
export function drawGapNs(rateHz: number, random: Random): number {
  return (random.exponential() * 1e9) / rateHz;
}
