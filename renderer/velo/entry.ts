import { Sparkle } from 'lucide-react';
import type { PipelineEntry } from '../engine/pipeline-entry.js';
import { EventDisplay } from './event-display.js';
import { VeloView } from './velo-view.js';

export const veloEntry: PipelineEntry = {
  kinds: ['velo', 'fast-velo'],
  views: [{ id: 'velo', title: 'VELO', group: 'Data', Icon: Sparkle, View: VeloView }],
  EventDisplay,
};
