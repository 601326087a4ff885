import { serve } from '../../runtime/thread.js';
import { DecisionMeter } from './decision-meter.js';

serve(new DecisionMeter());
