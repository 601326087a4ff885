import { Reconstruction } from './reconstruction.js';
import { serve } from './thread.js';

serve(new Reconstruction());
