import { type AnalysisRequest, analysisRequestSchema, type OpenRequest } from '../../common/review/analysis.js';
import { InputError } from '../../common/text/errors.js';
import { Thread } from '../runtime/thread.js';
import { typedSettings } from './analysis-settings.js';
import type { Inspected, inspectFiles } from './inspect-files.js';

/** On a thread of its own, since a file may be large or its disk may hang. */
export async function inspectOnThread(paths: string[]): Promise<Inspected> {
  const thread = new Thread<{ inspectFiles: typeof inspectFiles }>('main/analysis/inspect.worker.js');
  return thread.call('inspectFiles', paths).finally(() => void thread.terminate());
}

/** The analysis of these files, by whichever pipeline reads them. */
export async function requestToOpen(opening: OpenRequest): Promise<AnalysisRequest> {
  const { paths, geometryPath, decoderPaths, changes, ...options } = opening;
  const { pipeline, isRecordedRun, needs, trigger } = await inspectOnThread(paths);
  const lacking = needs.find(({ key, isRequired }) => isRequired && opening[key] === undefined);
  if (lacking) throw new InputError(lacking.title, 'these files need one', lacking.description);
  if (isRecordedRun && changes.length > 0) {
    throw new InputError(
      changes[0].path,
      'a recorded run brings its own settings',
      'Re-analyse the run to change them',
    );
  }
  // Without its number, which in this campaign may be another run's.
  if (isRecordedRun) return analysisRequestSchema.parse({ ...options, source: { kind: 'run', rawPath: paths[0] } });
  const source = { kind: 'files', hitPaths: paths, geometryPath, decoderPaths };
  return analysisRequestSchema.parse({
    ...options,
    source,
    pipeline,
    trigger,
    settings: typedSettings(pipeline, changes),
  });
}
