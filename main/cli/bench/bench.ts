import { randomInt } from 'node:crypto';
import { type Command, Option } from 'commander';
import { InputError } from '../../../common/text/errors.js';
import { optionsOf, wholeNumber } from '../options/options.js';
import { printNote, printResult } from '../terminal/output.js';
import type { LevelZeroFlags } from './level0.js';

const MAX_SEED = 2 ** 31 - 1;

export function addBench(program: Command): void {
  const command = program
    .command('bench')
    .description('measure throughput and latency on this machine')
    .argument('[name...]', 'benchmarks to run; all but level0 if none is named')
    .option('--plots <folder>', 'write the curves there, as SVG')
    .option('--seed <number>', 'of the simulated data; a new one each time by default', wholeNumber(1, MAX_SEED))
    .addOption(
      new Option('--workgroup-size <lanes>', "in place of the adapter's choice").choices(['32', '64', '128', '256']),
    )
    .option('--deadline <time>', 'that level0 has to keep; 1ms by default')
    .option('--duration <time>', "of each of level0's runs; 5s by default")
    .action(async (names: string[]) => {
      const options = optionsOf<{ plots?: string; seed?: number; workgroupSize?: string } & LevelZeroFlags>(command);
      const { backend, plots: plotFolder, seed = randomInt(1, MAX_SEED) } = options;
      const workgroupSize = options.workgroupSize ? Number(options.workgroupSize) : undefined;
      const others = names.filter((name) => name !== 'level0');
      const stray = (['deadline', 'duration'] as const).find((flag) => options[flag] !== undefined);
      const hasLevelZero = others.length < names.length;
      if (stray && !hasLevelZero)
        throw new InputError(`--${stray}`, 'only level0 takes it', 'Name level0, or leave it out');
      const runLevelZero = hasLevelZero ? (await import('./level0.js')).prepareLevelZero(options, seed) : undefined;
      const results = [];
      if (others.length > 0 || !hasLevelZero) {
        const { formatBenchmark, runBenchmarks } = await import('../../../bench/index.js');
        for await (const result of runBenchmarks({ names: others, backend, seed, plotFolder, workgroupSize })) {
          if (results.push(result) === 1) printNote(`Seed ${seed}`);
          if (options.json) printNote(formatBenchmark(result));
          else printResult(options, result, () => formatBenchmark(result));
        }
      } else printNote(`Seed ${seed}`);
      if (runLevelZero) results.push(await runLevelZero());
      if (options.json) printResult(options, results, () => '');
    });
}
