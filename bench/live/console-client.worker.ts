import { serve } from '../../main/runtime/thread.js';
import { ConsoleClient } from './console-client.js';

serve(new ConsoleClient());
