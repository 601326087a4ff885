import { randomInt } from 'node:crypto';
import { type Command, Option } from 'commander';
import { optionsOf, wholeNumber } from '../options/options.js';
import { printNote, printResult } from '../terminal/output.js';

const MAX_SEED = 2 ** 31 - 1;

export function addBench(program: Command): void {
  const command = program
    .command('bench')
    .description('measure throughput and latency on this machine')
    .argument('[name...]', 'benchmarks to run; all if none is named')
    .option('--plots <folder>', 'write the curves there, as SVG')
    .option('--seed <number>', 'of the simulated data; a new one each time by default', wholeNumber(1, MAX_SEED))
    .addOption(
      new Option('--workgroup-size <lanes>', "in place of the adapter's choice").choices(['32', '64', '128', '256']),
    )
    .action(async (names: string[]) => {
      const options = optionsOf<{ plots?: string; seed?: number; workgroupSize?: string }>(command);
      const { backend, plots: plotFolder, seed = randomInt(1, MAX_SEED) } = options;
      const workgroupSize = options.workgroupSize ? Number(options.workgroupSize) : undefined;
      const { formatBenchmark, runBenchmarks } = await import('../../../bench/index.js');
      const results = [];
      for await (const result of runBenchmarks({ names, backend, seed, plotFolder, workgroupSize })) {
        if (results.push(result) === 1) printNote(`Seed ${seed}`);
        if (options.json) printNote(formatBenchmark(result));
        else printResult(options, result, () => formatBenchmark(result));
      }
      if (options.json) printResult(options, results, () => '');
    });
}
