import { serve } from '../../acquisition/thread.js';
import { Sender } from './sender.js';

serve(new Sender());
