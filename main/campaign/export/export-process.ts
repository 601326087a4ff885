import type { ExportRequest } from '../../../common/review/review.js';
import { Subprocess } from '../../runtime/subprocess.js';
import { abortable } from '../../runtime/waiting.js';
import type { exportService } from './export.child.js';

export interface ExportJob {
  /** The campaign folder. */
  root: string;
  request: ExportRequest;
  path: string;
}

/**
 * `writeExport` in a process of its own, which has ended when this returns or throws. An export may use the GPU, and a
 * thread that does so cannot be cut off.
 */
export async function exportInProcess(job: ExportJob, signal: AbortSignal): Promise<string[]> {
  const child = new Subprocess<typeof exportService>('main/campaign/export/export.child.js', 'The export has ended');
  try {
    return await abortable(child.call('write', job), signal);
  } finally {
    await child.kill();
  }
}
