import type { LevelZeroResult } from '../../../bench/level0/level0.js';
import { quantity } from '../../../common/parameters/parameters.js';
import type { GlobalOptions } from '../options/options.js';
import { quantityOption } from '../options/quantity-option.js';
import { interruptibly, printText } from './benchmark-output.js';

export interface LevelZeroFlags {
  deadline?: string;
  duration?: string;
}

/** Checks the flags at once, and returns what runs the benchmark and prints its rows as they come. */
export function prepareLevelZero(
  options: GlobalOptions & LevelZeroFlags,
  seed: number,
): () => Promise<LevelZeroResult> {
  const deadlineMs = quantityOption('--deadline', options.deadline, quantity('ms', 0.01, 10_000, 'The deadline')) ?? 1;
  const durationS = quantityOption('--duration', options.duration, quantity('s', 0.1, 3600, 'Of each run')) ?? 5;
  const print = (text: string): void => printText(options, text);
  return async () => {
    const { measureLevelZero } = await import('../../../bench/level0/level0.js');
    const { formatTrial, formatVerdict, TRIAL_HEADING } = await import('../../../bench/level0/text.js');
    const result = await interruptibly((signal) => {
      print(TRIAL_HEADING);
      const asked = { backend: options.backend, deadlineMs, durationS, seed, signal };
      return measureLevelZero(asked, (trial) => print(formatTrial(trial)));
    });
    print(formatVerdict(result));
    return result;
  };
}
