import { Receiver } from './receiver.js';
import { serve } from '../../runtime/thread.js';

serve(new Receiver());
