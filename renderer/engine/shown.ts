import { skipToken, useQuery } from '@tanstack/react-query';
import type { AcquisitionStatus } from '../../common/runs/acquisition.js';
import type { Recording } from '../../common/review/analysis.js';
import { formsTracks, type Geometry } from '../../common/geometry/geometry.js';
import type { HistogramSpec } from '../../common/histograms/histogram.js';
import type { RunFigure } from '../../common/runs/figures.js';
import { analysisOrigin, modeText, runOrigin } from '../../common/review/origin.js';
import type { ControlSnapshot } from '../../common/runs/run-control.js';
import type { RunRecord } from '../../common/runs/runs.js';
import { geometryOf, type Setup } from '../../common/setup/setup.js';
import type { TriggerSettings, TriggerStatus } from '../../common/trigger/trigger.js';
import { useRoute } from './route.js';
import { api, type ApiOutputs } from './api.js';
import { type Analysis, useControl, useIsFilling, useLive } from './live.js';
import { usePolled } from './polled.js';
import { useSetupVersion } from './setup.js';
import type { TrendSample } from '../../common/runs/rate-trend.js';

/** What the views show, as the address says: the live run, a stored run or an analysis. */
export interface Shown {
  /** `live` is the run being taken, else the last one that this engine took, else none. */
  kind: 'live' | 'run' | 'analysis';
  /** Of the run or the analysis; null before the first run. */
  number: number | null;
  /** `Run 12`, `Analysis 7`. */
  title: string;
  mode: 'LIVE' | 'SIMULATION' | 'REPLAY';
  /** The same, but a replay says if its run was simulated. */
  modeText: string;
  /** The mode and every other mark of what the numbers were made from, for plots and their exports. */
  origin: string;
  /** The pipeline's kind; undefined until that is known. */
  pipeline: string | undefined;
  isFilling: boolean;
  /** Whose histograms to fetch, and whose to overlay. */
  source: string;
  reference: string | undefined;
  /** Declarations of the histograms that can be shown. */
  specs: readonly HistogramSpec[];
  trigger: TriggerStatus | null;
  triggerSettings: TriggerSettings | undefined;
  /** What this window has watched; empty for anything stored. `RateTrend` draws either. */
  trend: readonly TrendSample[];
  /** When the live plots were cleared. They and `summary` then hold only what has come since. */
  clearedAtMs: number | null;
  /** The sums hold data from before and after a change of settings or constants. */
  isMixed: boolean;
  /** The pipeline's own sums, if it keeps any beside its figures. */
  summary: AcquisitionStatus['summary'];
  /** Key numbers of all the data: clearing the plots does not touch them. */
  figures: readonly RunFigure[];
  /** Of runs, live or stored. */
  acquisition: AcquisitionStatus | null;
  setup: Setup | undefined;
  /** For settings that are fixed during a run: the open setup may have changed since the live run ended. */
  runSetup: Setup | undefined;
  /** Of a stored run. */
  record: RunRecord | null;
  /** Of a stored run, and of the live one once it has ended. */
  endedRun: RunRecord | null;
  analysis: Analysis | null;
}

const NONE = [] as const;
const SPECS_POLL_MS = 1000;
const CLEARING_POLL_MS = 500;

const withoutHidden = (specs: HistogramSpec[]): HistogramSpec[] => specs.filter((spec) => !spec.hidden);

/** While another `revision` loads, the last one stands in, as long as it is of the same `family`. */
function useSpecs(source: string, family: string, revision: string, isKnown: boolean): readonly HistogramSpec[] {
  const isFilling = useIsFilling(source);
  const [kind, number] = source.split('/');
  const fetchSpecs = (): Promise<HistogramSpec[]> => {
    if (kind === 'live') return api.control.histograms.query();
    if (kind === 'run') return api.runs.histograms.query({ run: Number(number) });
    return api.analysis.histograms.query({ id: Number(number) });
  };
  const { data } = useQuery({
    queryKey: ['specs', `${source} ${family}`, revision, isFilling],
    queryFn: isKnown ? fetchSpecs : skipToken,
    select: withoutHidden,
    placeholderData: (previous, query) => (query?.queryKey[1] === `${source} ${family}` ? previous : undefined),
    refetchInterval: ({ state }) => isFilling && !state.data?.length && SPECS_POLL_MS,
    gcTime: 0,
  });
  return (isKnown && data) || NONE;
}

/** The run being taken counts as live, under whichever name it was opened. */
function useSubject(): { kind: Shown['kind']; number: number } {
  const { source } = useRoute();
  const isActiveRun = useControl(({ run }) => run !== null && run.isActive && source === `run/${run.number}`);
  const [kind, number] = source === null || isActiveRun ? ['live'] : source.split('/');
  return { kind: kind as Shown['kind'], number: Number(number) };
}

function useStoredRun(run: number | null): { data?: RunRecord; error: Error | null } {
  return useQuery({ queryKey: ['run', run], queryFn: run === null ? skipToken : () => api.runs.get.query({ run }) });
}

/** A run that has ended is no longer shown once another setup is open: its plots would pass for that setup's. */
function useLiveRun(isWanted: boolean): ControlSnapshot | null {
  const control = useLive((state) => (isWanted ? state.control : null));
  const ended = useStoredRun(control?.run?.isActive === false ? control.run.number : null).data;
  const isOutdated = control && ended && (ended.setupName !== control.setup.name || ended.mode !== control.mode);
  return isOutdated ? { ...control, run: null, acquisition: null } : control;
}

function useStoredAnalysis(id: number | null): { data?: Analysis; error: Error | null } {
  const isWanted = useLive(({ current }) => id !== null && current?.id !== id);
  return useQuery({
    queryKey: ['analysis', isWanted ? id : null],
    queryFn: isWanted ? () => api.analysis.get.query({ id: id! }) : skipToken,
  });
}

function useAnalysis(id: number | null): { data?: Analysis; error: Error | null } {
  const current = useLive((state) => (state.current?.id === id ? state.current : null));
  const stored = useStoredAnalysis(id);
  return current ? { data: current, error: null } : stored;
}

/** A fact about what is shown, from its setup or its analysis. Unlike `useShown` it does not render with every snapshot. */
function useShownFact<Fact extends string | boolean>(
  ofSetup: (setup: Setup) => Fact,
  ofAnalysis: (snapshot: Analysis['snapshot']) => Fact,
): Fact | undefined {
  const { kind, number } = useSubject();
  const record = useStoredRun(kind === 'run' ? number : null).data;
  const openVersion = useControl(({ setup }) => setup.version);
  const setup = useSetupVersion(record?.setupVersion ?? openVersion);
  const stored = useStoredAnalysis(kind === 'analysis' ? number : null).data;
  const ofCurrent = useLive(({ current }) => (current?.id === number ? ofAnalysis(current.snapshot) : undefined));
  if (kind === 'analysis') return ofCurrent ?? (stored && ofAnalysis(stored.snapshot));
  return kind === 'run' && !record ? undefined : setup && ofSetup(setup);
}

/** The kind of pipeline behind what is shown. */
export function useShownPipeline(): string | undefined {
  const kind = useShownFact(
    ({ pipeline }) => pipeline.kind,
    ({ pipeline }) => pipeline,
  );
  // A replay does not know its pipeline before it has read the head of the raw file.
  return kind || undefined;
}

export function useShowsProbedDut(): boolean {
  const hasDut = ({ planes }: Geometry): boolean => formsTracks(planes) && planes.some(({ isDut }) => isDut);
  const ofSetup = (setup: Setup): boolean => hasDut(geometryOf(setup));
  return useShownFact(ofSetup, ({ geometry }) => geometry !== null && hasDut(geometry)) ?? false;
}

/** `shown` is null while a stored run or analysis loads, and if there is none such. */
export function useShown(): { shown: Shown | null; error: Error | null } {
  const { kind, number } = useSubject();
  const { reference } = useRoute();
  const source = kind === 'live' ? kind : `${kind}/${number}`;
  const control = useLiveRun(kind === 'live');
  const run = useStoredRun(kind === 'run' ? number : null);
  const { data: analysis, error } = useAnalysis(kind === 'analysis' ? number : null);
  const setup = useSetupVersion(control?.setup.version ?? run.data?.setupVersion);
  const ended = useStoredRun(control?.run?.isActive === false ? control.run.number : null).data;
  const runSetup = useSetupVersion(ended?.setupVersion) ?? setup;
  const trend = useLive(({ current, runTrend, analysisTrend }) =>
    kind === 'live' ? runTrend : analysis && analysis === current ? analysisTrend : NONE,
  );
  const isFilling = useIsFilling(source);
  const pipeline = useShownPipeline();
  const isTakingData = kind === 'live' && isFilling;
  const readClearing = async (): Promise<ApiOutputs['plots']['sinceClearing']> =>
    isTakingData ? api.plots.sinceClearing.query() : null;
  const clearing = usePolled(['since-clearing', isTakingData], readClearing, isTakingData && CLEARING_POLL_MS).data;
  const snapshot = analysis?.snapshot;
  // Axes may change with each pass of an analysis, and with each run and setting.
  const revision = [snapshot?.pass, snapshot?.phase, control?.run?.number, control?.setup.version].join();
  const mode = snapshot?.mode ?? control?.mode ?? run.data?.mode;
  // Another pipeline or other planes have other histograms.
  const family = [control?.setup.name, pipeline, ...(setup?.planes.map(({ geometry }) => geometry.name) ?? [])].join();
  const specs = useSpecs(source, family, revision, mode !== undefined && control?.run !== null);
  if (mode === undefined) return { shown: null, error: error ?? run.error };

  const acquisition = control?.acquisition ?? run.data?.acquisition ?? null;
  const shownNumber = control ? (control.run?.number ?? null) : number;
  const summary = (clearing ?? snapshot ?? acquisition)?.summary ?? null;
  const flags = (control?.run ?? run.data)?.flags ?? [];
  const noRun = control?.lastRun ? 'No run since the engine started' : 'No run yet';
  const shown: Shown = {
    kind,
    number: shownNumber,
    title: shownNumber === null ? noRun : `${analysis ? 'Analysis' : 'Run'} ${shownNumber}`,
    mode,
    modeText: snapshot ? modeText(snapshot) : mode,
    origin: snapshot
      ? analysisOrigin(snapshot)
      : runOrigin({ ...(ended ?? run.data), mode: mode as Recording['mode'], flags }, acquisition),
    pipeline,
    isFilling,
    source,
    reference: reference === null || reference === source ? undefined : reference,
    specs,
    trigger: (snapshot ?? acquisition)?.trigger ?? null,
    triggerSettings: analysis?.request.trigger ?? runSetup?.trigger,
    trend,
    clearedAtMs: clearing?.atMs ?? null,
    isMixed: !clearing && flags.some((flag) => flag === 'settings-changed' || flag === 'alignment-changed'),
    summary,
    figures: (snapshot ?? acquisition)?.figures ?? NONE,
    acquisition,
    setup,
    runSetup,
    record: run.data ?? null,
    endedRun: ended ?? run.data ?? null,
    analysis: analysis ?? null,
  };
  return { shown, error: null };
}
