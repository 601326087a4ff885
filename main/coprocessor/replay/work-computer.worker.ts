import { serve } from '../../acquisition/thread.js';
import { WorkComputer } from './work-computer.js';

serve(new WorkComputer());
