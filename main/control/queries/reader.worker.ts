import { serve } from '../../runtime/thread.js';
import { CampaignFolder } from '../../campaign/store/campaign-folder.js';
import { connectionTo } from '../../campaign/store/connection.js';
import { refuseIfReadOnly } from '../../campaign/store/database-files.js';
import { joinDatabase } from '../../campaign/store/database.js';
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
