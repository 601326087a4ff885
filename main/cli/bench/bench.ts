import { randomInt } from 'node:crypto';
import { type Command, Option } from 'commander';
import { InputError } from '../../../common/text/errors.js';
import { optionsOf, wholeNumber } from '../options/options.js';
import { printNote, printResult } from '../terminal/output.js';
import { printText } from './benchmark-output.js';
import { DEFAULT_EVENTS, type FilesFlags, runFiles } from './files.js';
import type { LevelZeroFlags } from './level0.js';

const MAX_SEED = 2 ** 31 - 1;
/** Fewer events do not fix an alignment. */
const MIN_EVENTS = 1000;
const MAX_EVENTS = 1e8;
/** The benchmarks that run only when they are named, with the flags that only they take. */
const OWN_FLAGS = { files: ['events', 'folder'], level0: ['deadline', 'duration'] } as const;

type Flags = { plots?: string; seed?: number; workgroupSize?: string } & FilesFlags & LevelZeroFlags;

function refuseStrayFlags(names: string[], flags: Flags): void {
  for (const [name, own] of Object.entries(OWN_FLAGS)) {
    const stray = own.find((flag) => flags[flag] !== undefined);
    if (stray && !names.includes(name))
      throw new InputError(`--${stray}`, `only ${name} takes it`, `Name ${name}, or leave it out`);
  }
}

export function addBench(program: Command): void {
  const command = program
    .command('bench')
    .description('measure throughput and latency on this machine')
    .argument('[name...]', 'benchmarks to run; all but files and level0 if none is named')
    .option('--plots <folder>', 'write the curves there, as SVG')
    .option('--seed <number>', 'of the simulated data; a new one each time by default', wholeNumber(1, MAX_SEED))
    .addOption(
      new Option('--workgroup-size <lanes>', "in place of the adapter's choice").choices(['32', '64', '128', '256']),
    )
    .option(
      '--events <number>',
      `in the inputs of files; ${DEFAULT_EVENTS} by default`,
      wholeNumber(MIN_EVENTS, MAX_EVENTS),
    )
    .option('--folder <folder>', 'keep the inputs of files there and reuse them; the seed is then 1 by default')
    .option('--deadline <time>', 'that level0 has to keep; 1ms by default')
    .option('--duration <time>', "of each of level0's runs; 5s by default")
    .action(async (names: string[]) => {
      const options = optionsOf<Flags>(command);
      const { backend, plots: plotFolder, seed = options.folder === undefined ? randomInt(1, MAX_SEED) : 1 } = options;
      const workgroupSize = options.workgroupSize ? Number(options.workgroupSize) : undefined;
      const others = names.filter((name) => !Object.hasOwn(OWN_FLAGS, name));
      refuseStrayFlags(names, options);
      const runLevelZero = names.includes('level0')
        ? (await import('./level0.js')).prepareLevelZero(options, seed)
        : undefined;
      const results = [];
      if (others.length > 0 || names.length === 0) {
        const { formatBenchmark, runBenchmarks } = await import('../../../bench/index.js');
        for await (const result of runBenchmarks({ names: others, backend, seed, plotFolder, workgroupSize })) {
          if (results.push(result) === 1) printNote(`Seed ${seed}`);
          printText(options, formatBenchmark(result));
        }
      } else printNote(`Seed ${seed}`);
      if (names.includes('files')) results.push(await runFiles(options, seed));
      if (runLevelZero) results.push(await runLevelZero());
      if (options.json) printResult(options, results, () => '');
    });
}
