import { accessSync, constants } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { AnalysisRequest } from '../../../common/review/analysis.js';
import { InputError } from '../../../common/text/errors.js';
import { writeGeometry } from '../../formats/corryvreckan/write-geometry.js';
import { withCampaign } from '../engine/campaign.js';
import type { GlobalOptions } from '../options/options.js';
import { CommandFailure, EXIT } from '../terminal/exit.js';
import { catchInterruption } from '../terminal/interruption.js';
import { printResult } from '../terminal/output.js';
import { Progress } from '../terminal/progress.js';
import { analysisJson } from './analysis-json.js';
import { analysisReport } from './analysis-report.js';
import { followAnalysis } from './follow-analysis.js';
import { withTableOutputs } from './table-outputs.js';

/** Fails before a long analysis rather than after it. */
function checkFolderOf(outputPath: string): void {
  try {
    accessSync(dirname(resolve(outputPath)), constants.W_OK);
  } catch {
    throw new InputError(outputPath, 'its folder is missing or read-only', 'Create it, or change --geometry-out');
  }
}

/** Carries out the request, and prints its result. */
export async function analyzeAndReport(
  request: AnalysisRequest,
  options: GlobalOptions & { geometryOut?: string },
): Promise<void> {
  if (options.geometryOut) checkFolderOf(options.geometryOut);
  const progress = new Progress();
  const record = await withCampaign(options.data, async (campaign) => {
    const interruption = catchInterruption();
    const ended = await withTableOutputs(request, options, (asked) =>
      followAnalysis(campaign, asked, progress, interruption).finally(() => progress.clear()),
    );
    return { ...ended, wasInterrupted: interruption.aborted };
  });

  const { phase, error, alignment, geometry, damage = [] } = record.snapshot;
  if (error) throw new CommandFailure(error.message, error.isInput ? EXIT.badInput : EXIT.failure);
  const report = await analysisReport(record);
  printResult(options, analysisJson(record), () => report);

  const unwritten = options.geometryOut ? ` ${options.geometryOut} was not written.` : '';
  if (phase === 'stopped') {
    const message = `Stopped early; analysis ${record.id} holds what was done.${unwritten}`;
    throw new CommandFailure(message, record.wasInterrupted ? EXIT.interrupted : EXIT.failure);
  }
  if (alignment?.status === 'failed') {
    throw new CommandFailure(
      `Alignment failed: ${alignment.reason}\nThe result uses the geometry as given.${unwritten}`,
    );
  }
  if (options.geometryOut && geometry) {
    writeGeometry(geometry, options.geometryOut);
  }
  if (damage.length > 0)
    throw new CommandFailure([...damage, 'The result holds what comes before.'].join('\n'), EXIT.badInput);
}
