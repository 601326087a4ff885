import { serve } from '../runtime/thread.js';
import { inspectFiles } from './inspect-files.js';

serve({ inspectFiles });
