import { serve } from '../../runtime/thread.js';
import { EventComputer } from './event-computer.js';

serve(new EventComputer());
