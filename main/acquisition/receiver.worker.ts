import { Receiver } from './receiver.js';
import { serve } from './thread.js';

serve(new Receiver());
