import { serve } from '../../runtime/thread.js';
import { generatePart } from './pool-part.js';

serve({ generatePart });
