import type { AnalysisRequest } from '../../../common/review/analysis.js';
import { type AnalysisRecord, hasEnded } from '../../control/analyses/analysis-control.js';
import type { Campaign } from '../engine/campaign.js';
import { CommandFailure, EXIT } from '../terminal/exit.js';
import type { Progress } from '../terminal/progress.js';

/** Runs an analysis to its end, in turn if the engine is busy. An interruption stops it, and what it has is stored. */
export async function followAnalysis(
  campaign: Campaign,
  request: AnalysisRequest,
  progress: Pick<Progress, 'show' | 'note'>,
  interruption: AbortSignal,
): Promise<AnalysisRecord> {
  let started = await campaign.start(request);
  if (!started) progress.note('The engine is busy with another analysis; waiting for it to end.');
  while (!started) {
    await campaign.pause();
    if (interruption.aborted) throw new CommandFailure('Interrupted before the analysis began.', EXIT.interrupted);
    started = await campaign.start(request);
  }
  for (;;) {
    if (interruption.aborted) await campaign.stop(started.id);
    const record = await campaign.get(started.id);
    progress.show(record.snapshot);
    if (hasEnded(record.snapshot)) return record;
    await campaign.pause();
  }
}
