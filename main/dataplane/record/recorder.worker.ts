import { Recorder } from './recorder.js';
import { serve } from '../../runtime/thread.js';

serve(new Recorder());
