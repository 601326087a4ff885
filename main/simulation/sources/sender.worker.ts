import { serve } from '../../runtime/thread.js';
import { Sender } from './sender.js';

serve(new Sender());
