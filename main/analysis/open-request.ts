import {
  type AnalysisRequest,
  analysisRequestSchema,
  type DescribeRequest,
  type OpenRequest,
} from '../../common/review/analysis.js';
import type { FileReport, Reading } from '../../common/review/reading.js';
import { InputError } from '../../common/text/errors.js';
import { Thread } from '../runtime/thread.js';
import { typedSettings } from './analysis-settings.js';
import type { Inspected } from './inspect-files.js';
import type { InspectionService } from './inspect.worker.js';

/** A form waits for the answer. */
const DESCRIBING_S = 5;

/** On a thread of its own, since a file may be large or its disk may hang. */
function onThread<Result>(ask: (thread: Thread<InspectionService>) => Promise<Result>): Promise<Result> {
  const thread = new Thread<InspectionService>('main/analysis/inspect.worker.js');
  return ask(thread).finally(() => void thread.terminate());
}

export const inspectOnThread = (paths: string[], reading?: Reading): Promise<Inspected> =>
  onThread((thread) => thread.call('inspectFiles', paths, reading));

export const describeOnThread = ({ paths, ...options }: DescribeRequest): Promise<FileReport[]> =>
  onThread((thread) => thread.call('describeFiles', paths, options, DESCRIBING_S));

/** The analysis of these files, by whichever pipeline reads them. */
export async function requestToOpen(opening: OpenRequest): Promise<AnalysisRequest> {
  const { paths, geometryPath, decoderPaths, reading, changes, regions, calibrations, ...options } = opening;
  const { pipeline, isRecordedRun, needs, trigger } = await inspectOnThread(paths, reading);
  const lacking = needs.find(({ key, isRequired }) => isRequired && opening[key] === undefined);
  if (lacking) throw new InputError(lacking.title, 'these files need one', lacking.description);
  if (isRecordedRun && changes.length > 0) {
    throw new InputError(
      changes[0].path,
      'a recorded run brings its own settings',
      'Re-analyse the run to change them',
    );
  }
  const constants = { regions, calibrations };
  // Without its number, which in this campaign may be another run's.
  if (isRecordedRun)
    return analysisRequestSchema.parse({ ...options, source: { kind: 'run', rawPath: paths[0], ...constants } });
  const source = { kind: 'files', hitPaths: paths, geometryPath, decoderPaths, reading, ...constants };
  return analysisRequestSchema.parse({
    ...options,
    source,
    pipeline,
    trigger,
    settings: typedSettings(pipeline, changes),
  });
}
