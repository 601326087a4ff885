import { serve } from '../acquisition/thread.js';
import { CampaignFolder } from '../store/campaign-folder.js';
import { connectionTo } from '../store/connection.js';
import { refuseIfReadOnly } from '../store/database-files.js';
import { joinDatabase } from '../store/database.js';
import { Queries } from './queries.js';
import { answer, type ReaderService } from './reader.js';

let queries: Queries | undefined;

serve({
  answer(root, name, parameters) {
    const folder = new CampaignFolder(root, { mayCreate: false });
    refuseIfReadOnly(folder.database);
    queries ??= new Queries(connectionTo(joinDatabase(folder)), folder);
    return answer(queries, name, parameters);
  },
} satisfies ReaderService);
