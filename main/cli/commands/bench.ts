import type { Command } from 'commander';
import { optionsOf } from '../options.js';
import { printResult } from '../output.js';

export function addBench(program: Command): void {
  const command = program
    .command('bench')
    .description('measure throughput on this machine')
    .argument('[name...]', 'benchmarks to run; all if none is named')
    .action(async (names: string[]) => {
      const options = optionsOf(command);
      const { formatBenchmarks, runBenchmarks } = await import('../../../bench/index.js');
      const results = await runBenchmarks({ names, backend: options.backend });
      printResult(options, results, () => formatBenchmarks(results));
    });
}
