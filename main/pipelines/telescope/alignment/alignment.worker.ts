import { serve } from '../../../runtime/thread.js';
import { AlignmentSteps } from './alignment-steps.js';

serve(new AlignmentSteps());
