import { DecisionSender } from './decision-sender.js';
import { serve } from './thread.js';

serve(new DecisionSender());
