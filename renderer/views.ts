import { Archive, ChartColumn, Crosshair, Gauge, type LucideIcon, Play, Timer } from 'lucide-react';
import type { ComponentType } from 'react';
import { AlignmentView } from './alignment/alignment-view.js';
import { AnalysesView } from './analyses/analyses-view.js';
import { MonitoringView } from './monitoring/monitoring-view.js';
import { OverviewView } from './overview/overview-view.js';
import { StartView } from './start/start-view.js';
import { TriggerView } from './trigger/trigger-view.js';

export interface ViewEntry {
  /** Names the view in the address. */
  id: string;
  title: string;
  Icon: LucideIcon;
  View: ComponentType;
}

/** In the order of the navigation and of the number keys. */
export const VIEWS: readonly ViewEntry[] = [
  { id: 'start', title: 'Start', Icon: Play, View: StartView },
  { id: 'overview', title: 'Overview', Icon: Gauge, View: OverviewView },
  { id: 'monitoring', title: 'Monitoring', Icon: ChartColumn, View: MonitoringView },
  { id: 'alignment', title: 'Alignment', Icon: Crosshair, View: AlignmentView },
  { id: 'trigger', title: 'Trigger', Icon: Timer, View: TriggerView },
  { id: 'analyses', title: 'Analyses', Icon: Archive, View: AnalysesView },
];
