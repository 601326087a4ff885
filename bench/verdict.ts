import { sum } from '../common/statistics/sum.js';

/** Prints a finding, and makes the process fail if it is not as it should be. */
export function check(isMet: boolean, finding: string): void {
  console.log(`${isMet ? 'ok    ' : 'FAILED'} ${finding}`);
  if (!isMet) process.exitCode = 1;
}

export function quarterMeans(samples: readonly number[]): number[] {
  return [0, 1, 2, 3].map((quarter) => {
    const own = samples.slice((quarter * samples.length) / 4, ((quarter + 1) * samples.length) / 4);
    return Math.round(sum(own) / own.length);
  });
}
