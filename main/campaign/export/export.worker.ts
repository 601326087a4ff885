import { serve } from '../../runtime/thread.js';
import { CampaignFolder } from '../store/campaign-folder.js';
import type { ExportJob } from './export-thread.js';
import { writeExport } from './write-export.js';

export const exportService = {
  write: ({ root, request, path }: ExportJob): Promise<string[]> =>
    writeExport(new CampaignFolder(root, { mayCreate: false }), request, path),
};

serve(exportService);
