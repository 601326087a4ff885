import { serve } from '../../../runtime/thread.js';
import { WorkComputer } from './work-computer.js';

serve(new WorkComputer());
