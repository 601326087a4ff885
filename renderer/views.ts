import {
  Archive,
  Bell,
  ChartColumn,
  ChartLine,
  ClipboardList,
  Cpu,
  FileCog,
  FolderOpen,
  Gauge,
  ScanLine,
  NotebookPen,
  Power,
  SlidersHorizontal,
  Table2,
  Timer,
} from 'lucide-react';
import { AlarmsView } from './alarms/alarms-view.js';
import { AnalysesView } from './analyses/analyses-view.js';
import { ProcedureBar } from './components/procedure-parts.js';
import { ControlView } from './control/control-view.js';
import { CoprocessorView } from './coprocessor/coprocessor-view.js';
import type { ViewEntry } from './engine/pipeline-entry.js';
import { LogbookView } from './logbook/logbook-view.js';
import { DetectorView, UnappliedChanges } from './detector/detector-view.js';
import { MonitoringView } from './monitoring/monitoring-view.js';
import { OverviewView } from './overview/overview-view.js';
import { PIPELINES } from './pipelines.js';
import { RecordView } from './runs/record-view.js';
import { RunsView } from './runs/runs-view.js';
import { ScansView } from './scans/scans-view.js';
import { SetupView } from './setup/setup-view.js';
import { StartView } from './start/start-view.js';
import { TrendsView } from './trends/trends-view.js';
import { TriggerView } from './trigger/trigger-view.js';

const PIPELINE_VIEWS: readonly ViewEntry[] = PIPELINES.flatMap(({ views = [] }) => views);
const ofPipelines = (wanted: ViewEntry['group']): ViewEntry[] => PIPELINE_VIEWS.filter(({ group }) => group === wanted);

export const isOfPipeline = (view: ViewEntry): boolean => PIPELINE_VIEWS.includes(view);

/** In the order of the navigation, within each group. The first is where the console opens. */
// prettier-ignore
export const VIEWS: readonly ViewEntry[] = [
  { id: 'overview', title: 'Overview', group: 'Data', key: 'o', Icon: Gauge, View: OverviewView },
  { id: 'monitoring', title: 'Monitoring', group: 'Data', key: 'm', Icon: ChartColumn, View: MonitoringView },
  ...ofPipelines('Data'),
  { id: 'trigger', title: 'Trigger', group: 'Data', key: 't', Icon: Timer, View: TriggerView },
  { id: 'detector', title: 'Detector', group: 'Operate', key: 'd', Icon: SlidersHorizontal, View: DetectorView, BarItem: UnappliedChanges },
  { id: 'trends', title: 'Trends', group: 'Data', key: 'h', Icon: ChartLine, View: TrendsView },
  { id: 'record', title: 'Record', group: 'Data', Icon: ClipboardList, View: RecordView },
  { id: 'control', title: 'Run control', group: 'Operate', key: 'c', Icon: Power, View: ControlView },
  { id: 'scans', title: 'Scans', group: 'Operate', key: 's', Icon: ScanLine, View: ScansView, BarItem: ProcedureBar },
  ...ofPipelines('Operate'),
  { id: 'alarms', title: 'Alarms', group: 'Operate', key: 'a', Icon: Bell, View: AlarmsView },
  { id: 'logbook', title: 'Logbook', group: 'Operate', key: 'n', Icon: NotebookPen, View: LogbookView },
  { id: 'coprocessor', title: 'Coprocessor', group: 'Operate', Icon: Cpu, View: CoprocessorView },
  { id: 'runs', title: 'Runs', group: 'Campaign', key: 'r', Icon: Table2, View: RunsView },
  { id: 'analyses', title: 'Analyses', group: 'Campaign', Icon: Archive, View: AnalysesView },
  { id: 'setup', title: 'Setup editor', group: 'Campaign', key: 'e', needsOperator: true, Icon: FileCog, View: SetupView },
  { id: 'start', title: 'Open files', group: 'Campaign', key: 'f', needsOperator: true, Icon: FolderOpen, View: StartView },
];
