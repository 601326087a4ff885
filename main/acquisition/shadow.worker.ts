import { ShadowKernel } from './shadow-check.js';
import { serve } from './thread.js';

serve(new ShadowKernel());
