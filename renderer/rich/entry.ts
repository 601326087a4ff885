import { CircleDot } from 'lucide-react';
import type { PipelineEntry } from '../engine/pipeline-entry.js';
import { RichView } from './rich-view.js';
import { RingDisplay } from './ring-display.js';

export const richEntry: PipelineEntry = {
  kinds: ['rich'],
  views: [{ id: 'rings', title: 'Rings', group: 'Data', Icon: CircleDot, View: RichView }],
  EventDisplay: RingDisplay,
};
