import { once } from 'node:events';
import { SHARE_ENV, Worker } from 'node:worker_threads';
import { InputError } from '../../../common/text/errors.js';
import type { ExportRequest } from '../../../common/review/review.js';
import { compiledPath } from '../../runtime/paths.js';

export interface ExportJob {
  /** The campaign folder. */
  root: string;
  request: ExportRequest;
  path: string;
}

export type ExportOutcome = { notes: string[] } | { error: string | [place: string, problem: string, remedy: string] };

/** `writeExport` on a thread of its own, which has ended when this returns or throws. */
export async function exportOnThread(job: ExportJob, signal: AbortSignal): Promise<string[]> {
  const worker = new Worker(compiledPath('main/campaign/export/export.worker.js'), { workerData: job, env: SHARE_ENV });
  try {
    const [outcome] = (await once(worker, 'message', { signal })) as [ExportOutcome];
    if ('notes' in outcome) return outcome.notes;
    throw typeof outcome.error === 'string' ? new Error(outcome.error) : new InputError(...outcome.error);
  } finally {
    await worker.terminate();
  }
}
