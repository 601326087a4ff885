import { serve } from '../../acquisition/thread.js';
import { DecisionMeter } from './decision-meter.js';

serve(new DecisionMeter());
