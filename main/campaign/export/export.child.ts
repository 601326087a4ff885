import { serveParent } from '../../runtime/subprocess.js';
import { CampaignFolder } from '../store/campaign-folder.js';
import type { ExportJob } from './export-process.js';
import { writeExport } from './write-export.js';

export const exportService = {
  write: ({ root, request, path }: ExportJob): Promise<string[]> =>
    writeExport(new CampaignFolder(root, { mayCreate: false }), request, path),
};

// Nobody is left to take the file, and a GPU's driver could crash in an orderly exit.
serveParent(exportService, () => process.kill(process.pid, 'SIGKILL'));
