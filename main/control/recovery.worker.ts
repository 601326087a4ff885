import { serve } from '../runtime/thread.js';
import { recoverRawFile } from '../formats/raw/recover.js';

serve({ recoverRawFile });
