import { CloseButton, NativeSelect, SegmentedControl } from '@mantine/core';
import { useSessionStorage } from '@mantine/hooks';
import { type ReactNode, useMemo } from 'react';
import type { HistogramSpec } from '../../common/histograms/histogram.js';
import { analysisOrigin, runOrigin } from '../../common/review/origin.js';
import type { ParameterInfo } from '../../common/parameters/parameters.js';
import { EmptyState } from '../components/empty-state.js';
import { Notice } from '../components/notice.js';
import { Panel } from '../components/panel.js';
import { type Difference, NOT_SET, SettingsDiff } from '../components/settings-diff.js';
import { describeSource } from '../components/vocabulary.js';
import { api } from '../engine/api.js';
import { hrefTo } from '../engine/route.js';
import { HistogramPlot, MAX_OVERLAYS } from '../plots/histogram-plot.js';
import { type FiguresColumn, FiguresTable } from './figures-table.js';
import { useCatalogue } from '../engine/run-queries.js';
import { choose, isRun, numberOf, titleOf, useReview } from './review-state.js';
import { settingText } from './settings-list.js';

interface Compared extends FiguresColumn {
  source: string;
  origin: string;
  /** Of the run, or of the run that was re-analysed. */
  setupVersion?: number;
  /** Of an analysis: what it ran with. */
  settings?: ParameterInfo[];
  remark: string;
}

async function read(source: string): Promise<Compared> {
  const [title, number] = [titleOf(source), numberOf(source)];
  if (isRun(source)) {
    const record = await api.runs.get.query({ run: number });
    const { acquisition, setupVersion, flags } = record;
    const remark = flags.includes('settings-changed') ? 'Settings changed during this run; these are its first.' : '';
    return {
      source,
      title,
      origin: runOrigin(record, acquisition),
      setupVersion,
      figures: acquisition?.figures ?? [],
      remark,
    };
  }
  const { snapshot, request } = await api.analysis.get.query({ id: number });
  const run = request.source.kind === 'run' ? request.source.run : undefined;
  const own = run ? (await api.runs.reanalyses.query({ run })).find(({ id }) => id === number) : undefined;
  const settings = await api.analysis.settings.query({ id: number });
  const compared = { source, title, origin: analysisOrigin(snapshot), figures: snapshot.figures, settings };
  if (!run || !own) return { ...compared, remark: `${describeSource(request.source)}.` };
  return {
    ...compared,
    setupVersion: (await api.runs.get.query({ run })).setupVersion,
    remark: `Run ${run}: ${own.description}.`,
  };
}

function differencesOf(first: ParameterInfo[], other: ParameterInfo[]): Difference[] {
  const [froms, tos] = [first, other].map((all) => new Map(all.map((one) => [one.path, settingText(one)])));
  return [...new Set([...froms.keys(), ...tos.keys()])]
    .map((path) => ({ path, from: froms.get(path) ?? NOT_SET, to: tos.get(path) ?? NOT_SET }))
    .filter(({ from, to }) => from !== to);
}

function Differences({ first, other }: { first: Compared; other: Compared }): ReactNode {
  const [from, to] = [first.setupVersion, other.setupVersion];
  const { data } = useCatalogue(['diff', from, to], async () =>
    from && to ? api.setups.diff.query({ from, to }) : null,
  );
  const remark = [first, other].flatMap(({ title, remark: text }) => (text ? `${title}: ${text}` : [])).join(' ');
  const isSameRecording = from === to && !(isRun(first.source) && isRun(other.source));
  const ofSetups = isSameRecording ? null : data;
  const differences = ofSetups ?? (first.settings && other.settings && differencesOf(first.settings, other.settings));
  return (
    <Panel title={`Settings of ${first.title} and ${other.title}`} remark={remark || undefined}>
      {differences && <SettingsDiff differences={differences} fromTitle={first.title} toTitle={other.title} />}
    </Panel>
  );
}

/** A plane, or one of its regions. */
const partOf = ({ plane, region }: HistogramSpec): string | undefined => (region ? `${plane}, ${region}` : plane);

function Overlays({ compared }: { compared: Compared[] }): ReactNode {
  const [{ source: first, title, origin }] = compared;
  // Overlays say what they were made from only where that differs.
  const overlays = useMemo(
    () =>
      compared.slice(1).map((other) => ({
        source: other.source,
        label: other.origin === origin ? other.title : `${other.title}, ${other.origin}`,
      })),
    [compared, origin],
  );
  const { data: all = [] } = useCatalogue(['specs', first], (): Promise<HistogramSpec[]> =>
    isRun(first)
      ? api.runs.histograms.query({ run: numberOf(first) })
      : api.analysis.histograms.query({ id: numberOf(first) }),
  );
  const [wanted, setWanted] = useSessionStorage({
    key: 'beamdesk-compare',
    defaultValue: { group: 'Residuals', plane: '' },
    getInitialValueInEffect: false,
  });
  const specs = all.filter(({ hidden }) => !hidden);
  if (specs.length === 0) return <p className="remark">{titleOf(first)} has no histograms.</p>;
  const groups = [...new Set(specs.map((spec) => spec.group))];
  const group = groups.includes(wanted.group) ? wanted.group : groups[0];
  const inGroup = specs.filter((spec) => spec.group === group);
  const planes = [...new Set(inGroup.flatMap((spec) => partOf(spec) ?? []))];
  const plane = planes.includes(wanted.plane) ? wanted.plane : planes[0];
  return (
    <>
      <div className="controls">
        <SegmentedControl
          aria-label="Group"
          size="xs"
          color="blue"
          data={groups}
          value={group}
          onChange={(value) => setWanted({ ...wanted, group: value })}
        />
        {planes.length > 0 && (
          <NativeSelect
            aria-label="Plane"
            size="xs"
            data={planes}
            value={plane}
            onChange={(event) => setWanted({ group, plane: event.target.value })}
          />
        )}
        <p className="remark">
          Numbers and maps are those of {titleOf(first)}. A map&apos;s projections show the others.
        </p>
      </div>
      <div className="plot-grid">
        {inGroup
          .filter((spec) => spec.plane === undefined || partOf(spec) === plane)
          .map((spec) => (
            <HistogramPlot
              key={spec.id}
              source={first}
              origin={`${title}, ${origin}`}
              spec={spec}
              overlays={overlays}
            />
          ))}
      </div>
    </>
  );
}

/** The chosen runs and analyses: their settings against the first's, their histograms overlaid, and their numbers. */
export function CompareTab(): ReactNode {
  const { chosen } = useReview();
  const sources = useMemo(() => chosen.slice(0, 1 + MAX_OVERLAYS), [chosen]);
  const { data, error } = useCatalogue(['compare', sources], () => Promise.all(sources.map(read)));
  if (chosen.length < 2) {
    return (
      <EmptyState title="Nothing to compare yet">
        <p>Tick two to {1 + MAX_OVERLAYS} runs or analyses in their tables.</p>
      </EmptyState>
    );
  }
  return (
    <>
      <div className="controls">
        {sources.map((source) => (
          <span key={source} className="compared">
            <a href={hrefTo({ view: 'record', source })}>{titleOf(source)}</a>
            <span className="remark">{data?.find((one) => one.source === source)?.origin}</span>
            <CloseButton
              size="sm"
              aria-label={`Leave out ${titleOf(source)}`}
              onClick={() => choose([source], false)}
            />
          </span>
        ))}
        {chosen.length > sources.length && (
          <p className="remark">
            The first {sources.length} of {chosen.length} are compared.
          </p>
        )}
      </div>
      {error && <Notice tone="error" title={error.message} />}
      {data && (
        <>
          <div className="columns">
            {data.slice(1).map((other) => (
              <Differences key={other.source} first={data[0]} other={other} />
            ))}
          </div>
          <Overlays compared={data} />
          <Panel title="Results" remark="With 68 % intervals.">
            <FiguresTable results={data} />
          </Panel>
        </>
      )}
    </>
  );
}
