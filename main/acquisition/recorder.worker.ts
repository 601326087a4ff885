import { Recorder } from './recorder.js';
import { serve } from './thread.js';

serve(new Recorder());
