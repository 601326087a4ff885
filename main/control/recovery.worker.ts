import { serve } from '../acquisition/thread.js';
import { recoverRawFile } from '../formats/raw/recover.js';

serve({ recoverRawFile });
