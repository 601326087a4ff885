import { DecisionSender } from './decision-sender.js';
import { serve } from '../../runtime/thread.js';

serve(new DecisionSender());
