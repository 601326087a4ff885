import type { Command } from 'commander';
import { optionsOf } from '../options.js';
import { printResult } from '../output.js';
import { runListingJson, runsText } from '../run-result.js';
import { withEngine } from '../with-engine.js';

export function addRuns(program: Command): void {
  const list = program
    .command('runs')
    .description("list the campaign's runs, oldest first")
    .action(async () => {
      const options = optionsOf(list);
      const runs = (await withEngine(options, 'brief', (api) => api.runs.list.query())).reverse();
      printResult(options, runs.map(runListingJson), () => runsText(runs));
    });

  const rebuild = program
    .command('rebuild')
    .description('enter the raw files that the catalogue lacks')
    .action(async () => {
      const options = optionsOf(rebuild);
      const { added, skipped } = await withEngine(options, 'brief', (api) => api.runs.rebuild.mutate());
      printResult(options, { added, skipped }, () =>
        [`Runs added: ${added.length}.`, ...skipped.map(({ file, reason }) => `Skipped ${file}: ${reason}`)].join('\n'),
      );
    });
}
