import type { Command } from 'commander';
import { isRemovable } from '../../../common/review/removal.js';
import { InputError } from '../../../common/text/errors.js';
import type { AnalysisListing } from '../../campaign/store/analysis-store.js';
import { withCampaign } from '../engine/campaign.js';
import { optionsOf, wholeNumber } from '../options/options.js';
import { printResult } from '../terminal/output.js';

function refuseUnlessRemovable(id: number, analyses: AnalysisListing[]): void {
  const status = analyses.find((analysis) => analysis.id === id)?.status;
  if (status !== undefined && isRemovable(status)) return;
  const problem = status === undefined ? 'this campaign has none' : `it is ${status}`;
  const remedy = 'Nothing was removed. Name only those that "beamdesk analyses" lists as failed or interrupted';
  throw new InputError(`analysis ${id}`, problem, remedy);
}

/** Adds `remove` to the command `analyses`. */
export function addRemoveAnalyses(analyses: Command): void {
  const idOf = wholeNumber(1, 1e9);
  const command = analyses
    .command('remove')
    .description('remove failed or interrupted analyses; results can never be removed')
    .argument('<ids...>', 'their numbers', (text, earlier: number[] = []) => [...earlier, idOf(text)])
    .action(async (given: number[]) => {
      const options = optionsOf(command);
      const removed = [...new Set(given)];
      await withCampaign(options.data, async (campaign) => {
        const listed = await campaign.list();
        for (const id of removed) refuseUnlessRemovable(id, listed);
        for (const id of removed) await campaign.remove(id);
      });
      printResult(options, { removed }, () => removed.map((id) => `Analysis ${id} is removed.`).join('\n'));
    });
}
