import type { Command } from 'commander';
import { MAX_RUNS_LISTED } from '../../../common/review/review.js';
import { optionsOf } from '../options/options.js';
import { printNote, printResult } from '../terminal/output.js';
import { runListingJson, runsText } from './run-result.js';
import { withEngine } from '../engine/with-engine.js';

export function addRuns(program: Command): void {
  const list = program
    .command('runs')
    .description("list the campaign's runs, oldest first")
    .option('--search <terms>', 'only those that match, such as "good dut.threshold>0.72V"')
    .action(async () => {
      const options = optionsOf<{ search?: string }>(list);
      const query = { search: options.search, descending: false, pipelineColumns: true, limit: MAX_RUNS_LISTED };
      const [{ rows, quantities, total }, lacking] = await withEngine(options, 'brief', (api) =>
        Promise.all([api.runs.search.query(query), api.runs.uncatalogued.query()]),
      );
      const none =
        total > 0 ? 'No run matches.' : lacking ? 'The database lists no run.' : 'This campaign has no runs yet.';
      printResult(
        options,
        rows.map((row) => ({ ...runListingJson(row), tag: row.tag, comment: row.comment })),
        () => (rows.length === 0 ? none : runsText(rows, quantities)),
      );
      if (lacking) printNote(`warning: ${lacking.what} ${lacking.remedy}`);
    });

  const rebuild = program
    .command('rebuild')
    .description('enter the raw files that the catalogue lacks')
    .action(async () => {
      const options = optionsOf(rebuild);
      const { added, skipped } = await withEngine(options, 'brief', async (api) => {
        const report = await api.runs.rebuild.mutate();
        const open = report.added.length > 0 ? await api.setups.get.query() : undefined;
        if (open?.author === 'rebuild') {
          const danger = 'If that run was part of a scan or a tuning, the setup holds its trial values.';
          printNote(
            `warning: The open setup is now ${open.name}, ${open.note}. ${danger} Check it before you ramp up.`,
          );
        }
        return report;
      });
      printResult(options, { added, skipped }, () =>
        [`Runs added: ${added.length}.`, ...skipped.map(({ file, reason }) => `Skipped ${file}: ${reason}`)].join('\n'),
      );
    });
}
