import { parentPort, workerData } from 'node:worker_threads';
import { InputError, messageOf } from '../../../common/text/errors.js';
import { CampaignFolder } from '../store/campaign-folder.js';
import type { ExportJob, ExportOutcome } from './export-thread.js';
import { writeExport } from './write-export.js';

const { root, request, path } = workerData as ExportJob;
const outcome: ExportOutcome = await writeExport(new CampaignFolder(root, { mayCreate: false }), request, path).then(
  (notes) => ({ notes }),
  (error: unknown) => ({
    error: error instanceof InputError ? [error.place, error.problem, error.remedy] : messageOf(error),
  }),
);
parentPort?.postMessage(outcome);
