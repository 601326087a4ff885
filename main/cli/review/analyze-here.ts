import type { z } from 'zod';
import type { HistogramSet } from '../../../common/histograms/histogram.js';
import { type AnalysisRequest, analysisRequestSchema } from '../../../common/review/analysis.js';
import { messageOf } from '../../../common/text/errors.js';
import type { BackendIdentity } from '../../../common/trigger/trigger.js';
import type { AnalysisInput } from '../../analysis/analysis-input.js';
import { AnalysisOutcome } from '../../analysis/analysis-job.js';
import { completeRequest } from '../../analysis/analysis-settings.js';
import { Analysis } from '../../analysis/analysis.js';
import { campaignFolderAt } from '../../api/join-engine.js';
import { isOwned } from '../../api/ownership.js';
import { AnalysisStore } from '../../campaign/store/analysis-store.js';
import { CampaignDatabase } from '../../campaign/store/campaign-database.js';
import { needsMigration } from '../../campaign/store/database.js';
import { softwareVersion } from '../../runtime/version.js';
import type { GlobalOptions } from '../options/options.js';
import { CommandFailure, EXIT } from '../terminal/exit.js';
import { printNote } from '../terminal/output.js';

export interface EndedAnalysis {
  backend: BackendIdentity;
  histograms: HistogramSet;
  /** The input's, and those about the results. */
  notes: string[];
  /** Await it once the result is printed: a locked database must not hold that back. Never rejects. */
  stored: Promise<void>;
}

type Keep = (outcome: AnalysisOutcome) => Promise<void>;

const noteUnstored = (error: unknown): void =>
  printNote(`note: The analysis is not stored in the campaign: ${messageOf(error)}`);

/** Enters the analysis, beside any engine that owns the folder. A campaign that cannot be written costs no result. */
async function beginStoring(path: string, request: AnalysisRequest): Promise<Keep> {
  try {
    const folder = await campaignFolderAt(path);
    if (isOwned(folder) && needsMigration(folder)) throw new Error('an older Beamdesk is running on it');
    const database = new CampaignDatabase(folder);
    const store = new AnalysisStore(database, folder);
    const id = store.begin(request, softwareVersion);
    return ({ snapshot, histograms, events }) =>
      store
        .finish(id, snapshot, histograms, events)
        .finally(() => database.close())
        .catch(noteUnstored);
  } catch (error) {
    noteUnstored(error);
    return () => Promise.resolve();
  }
}

/**
 * For a command that looks at each event: runs the analysis in this process, and stores it in the campaign. `input` is
 * what the request names. Throws if it fails or is interrupted.
 */
export async function analyzeHere(
  { data }: GlobalOptions,
  given: z.input<typeof analysisRequestSchema>,
  input: AnalysisInput,
  interruption: AbortSignal,
): Promise<EndedAnalysis> {
  const request = completeRequest(analysisRequestSchema.parse(given));
  const outcome = new AnalysisOutcome(request);
  const analysis = new Analysis(request, outcome.listener);
  const keep = await beginStoring(data, request);
  if (interruption.aborted) analysis.stop();
  interruption.addEventListener('abort', () => analysis.stop());
  await analysis.run(input);
  const stored = keep(outcome);
  const { phase, trigger, notes, alarms } = outcome.snapshot;
  for (const { what } of alarms) printNote(`alarm: ${what}`);
  if (phase === 'complete') return { backend: trigger!.backend, histograms: outcome.histograms, notes, stored };
  await stored;
  throw phase === 'failed'
    ? analysis.failure
    : new CommandFailure('Interrupted; nothing was written.', EXIT.interrupted);
}
