import { ShadowKernel } from './shadow-check.js';
import { serve } from '../../runtime/thread.js';

serve(new ShadowKernel());
