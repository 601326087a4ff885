import { serve } from '../acquisition/thread.js';
import { EventComputer } from './event-computer.js';

serve(new EventComputer());
