import type { Command } from 'commander';
import { reportPage } from '../../../common/logbook/report-page.js';
import { optionsOf, wholeNumber } from '../options/options.js';
import { printResult } from '../terminal/output.js';
import { withEngine } from '../engine/with-engine.js';

const MS_PER_HOUR = 3_600_000;

export function addLogbook(program: Command): void {
  const note = program
    .command('note <text...>')
    .description('write a note in the logbook')
    .option('--run <n>', 'the run that it is about; if left out, the one being taken', wholeNumber(1, 2 ** 31))
    .action(async (words: string[]) => {
      const options = optionsOf<{ run?: number }>(note);
      const input = { text: words.join(' '), run: options.run };
      const added = await withEngine(options, 'brief', (api) => api.logbook.add.mutate(input));
      printResult(options, added, () => `Saved as note ${added.id}.`);
    });

  const report = program
    .command('report')
    .description('print the hand-over report of the present shift, as one HTML page')
    .option('--hours <n>', 'cover the last so many hours instead', wholeNumber(1, 24 * 366))
    .action(async () => {
      const options = optionsOf<{ hours?: number }>(report);
      const fromMs = options.hours && Date.now() - MS_PER_HOUR * options.hours;
      const made = await withEngine(options, 'brief', (api) => api.logbook.report.query({ fromMs }));
      const { title, goodS, lost, sections } = made;
      const lostJson = lost.map(({ cause, lostS }) => ({ cause, lost_s: lostS }));
      printResult(options, { title, good_s: goodS, lost: lostJson, sections }, () => reportPage(made));
    });
}
