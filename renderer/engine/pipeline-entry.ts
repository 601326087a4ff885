import type { LucideIcon } from 'lucide-react';
import { type ComponentType, createContext, useContext } from 'react';
import type { HistogramSpec } from '../../common/histograms/histogram.js';
import type { FileInspection, PipelineInfo } from '../../common/review/analysis.js';
import type { ControlSnapshot } from '../../common/runs/run-control.js';
import type { Shown } from './shown.js';

export const VIEW_GROUPS = ['Data', 'Operate', 'Campaign'] as const;

export interface ViewEntry {
  /** Names the view in the address. */
  id: string;
  title: string;
  group: (typeof VIEW_GROUPS)[number];
  /** The letter that opens it. */
  key?: string;
  /** It is not offered to watchers. */
  needsOperator?: boolean;
  /** It is offered only if tracks probe a device under test in what is shown. */
  needsDut?: boolean;
  Icon: LucideIcon;
  View: ComponentType;
  /** Stands in the permanent bar, beside the alarm line, whichever view is open. It draws nothing when idle. */
  BarItem?: ComponentType;
}

/** What the Monitoring view has been filtered to. */
export interface ChosenPlots {
  shown: Shown;
  group: string;
  specs: readonly HistogramSpec[];
}

/** What has been typed under Open files for one pipeline. */
export interface FileDraft {
  /** The further files that it needs, one path a line. */
  paths: Partial<Record<FileInspection['needs'][number]['key'], string>>;
  /** Settings by their paths, with units. An empty one keeps its default. */
  texts: Record<string, string | undefined>;
}

/** What a pipeline adds to the console. Where it adds nothing, its declared histograms and figures are shown. */
export interface PipelineEntry {
  /** The kinds that it serves, as written in setups. */
  kinds: readonly string[];
  /** Those under Data go with what is shown, those under Operate with the open setup. */
  views?: readonly (ViewEntry & { group: 'Data' | 'Operate' })[];
  /** Takes the place of the key figures and first plots. */
  Overview?: ComponentType<{ shown: Shown }>;
  /** The group Events of the Monitoring view. */
  EventDisplay?: ComponentType<{ shown: Shown }>;
  /** Groups of histograms that one of its `views` shows, and Monitoring leaves out. */
  groupsInViews?: readonly string[];
  /** Panels of the Monitoring view. */
  AbovePlots?: ComponentType<ChosenPlots>;
  BelowPlots?: ComponentType<ChosenPlots>;
  /** A panel under Open files. */
  StartPanel?: ComponentType;
  /** Its first draft under Open files, from the form that an earlier release left in this browser. */
  firstDraftOf?: (stored: object) => FileDraft;
  /** What the top bar counts in place of events. */
  barRate?: { label: string; rateHzOf: (vitals: ControlSnapshot['vitals']) => number | null };
  /** Exports that only some of its runs have. */
  moreExportsOf?: (shown: Shown) => PipelineInfo['tables'];
  /** The cuts behind a plot, which go with it into every export. */
  captionOf?: (shown: Shown, spec: HistogramSpec) => string | undefined;
  /** Why the numbers of a stored run or an analysis are not to be taken as results. */
  caveatOf?: (shown: Shown) => string | undefined;
}

/** The list is handed down from the root, because the entries' views are built from the components that ask for it. */
export const PipelineEntries = createContext<readonly PipelineEntry[]>([]);

export function usePipelineEntry(kind: string | undefined): Partial<PipelineEntry> {
  return useContext(PipelineEntries).find(({ kinds }) => kind !== undefined && kinds.includes(kind)) ?? {};
}
