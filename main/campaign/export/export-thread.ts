import type { ExportRequest } from '../../../common/review/review.js';
import { Thread } from '../../runtime/thread.js';
import { abortable } from '../../runtime/waiting.js';
import type { exportService } from './export.worker.js';

export interface ExportJob {
  /** The campaign folder. */
  root: string;
  request: ExportRequest;
  path: string;
}

/** `writeExport` on a thread of its own, which has ended when this returns or throws. */
export async function exportOnThread(job: ExportJob, signal: AbortSignal): Promise<string[]> {
  const thread = new Thread<typeof exportService>('main/campaign/export/export.worker.js');
  try {
    return await abortable(thread.call('write', job), signal);
  } finally {
    await thread.terminate();
  }
}
