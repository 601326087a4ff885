import { NativeSelect, SegmentedControl } from '@mantine/core';
import { useSessionStorage } from '@mantine/hooks';
import { memo, type ReactNode, useMemo } from 'react';
import type { HistogramSpec } from '../../common/histograms/histogram.js';
import { ShownPage } from '../components/shown-page.js';
import { DeclaredPlots } from '../components/declared-plots.js';
import { EmptyState } from '../components/empty-state.js';
import { usePipelineEntry } from '../engine/pipeline-entry.js';
import type { Shown } from '../engine/shown.js';

/** An empty plane or kind stands for all of them. */
interface Filter {
  group: string;
  plane: string;
  kind: string;
}

/** The group of the event display. */
const EVENTS = 'Events';

/** By last appearance: the first plane is often the reference, which lacks some histograms. */
const distinct = (values: (string | undefined)[]): string[] =>
  [...new Set(values.toReversed())].reverse().filter((value) => value !== undefined);

const groupsOf = (specs: readonly HistogramSpec[], hasEvents: boolean): string[] =>
  distinct([...specs.map((spec) => spec.group), hasEvents ? EVENTS : undefined]);

/** The stored filter may name things that this analysis, or this group, does not have. */
function applicable(specs: readonly HistogramSpec[], groups: string[], wanted: Filter): Filter {
  const group = [wanted.group, 'Hits'].find((name) => groups.includes(name)) ?? groups[0];
  const kept = (key: 'plane' | 'kind'): string =>
    specs.some((spec) => spec.group === group && spec[key] === wanted[key]) ? wanted[key] : '';
  return { group, plane: kept('plane'), kind: kept('kind') };
}

interface FilterBarProps extends Filter {
  specs: readonly HistogramSpec[];
  hasEvents: boolean;
  onChange: (update: (filter: Filter) => Filter) => void;
}

const FilterBar = memo(function FilterBar({
  specs,
  hasEvents,
  group,
  plane,
  kind,
  onChange,
}: FilterBarProps): ReactNode {
  const inGroup = specs.filter((spec) => spec.group === group);
  const kinds = new Map(inGroup.map((spec) => [spec.kind, spec.title]));
  const planes = distinct(inGroup.map((spec) => spec.plane));
  const change = (part: Partial<Filter>): void => onChange((filter) => ({ ...filter, ...part }));
  return (
    <div className="controls">
      <SegmentedControl
        aria-label="Group"
        color="blue"
        data={groupsOf(specs, hasEvents)}
        value={group}
        onChange={(value) => change({ group: value })}
      />
      <NativeSelect
        aria-label="Plane"
        w="10rem"
        disabled={planes.length === 0}
        data={[{ value: '', label: 'All planes' }, ...planes]}
        value={plane}
        onChange={(event) => change({ plane: event.target.value })}
      />
      <NativeSelect
        aria-label="Histogram"
        w="17rem"
        disabled={kinds.size === 0}
        data={[{ value: '', label: 'All histograms' }, ...[...kinds].map(([value, label]) => ({ value, label }))]}
        value={kind}
        onChange={(event) => change({ kind: event.target.value })}
      />
    </div>
  );
});

function Monitoring({ shown }: { shown: Shown }): ReactNode {
  const [wanted, setWanted] = useSessionStorage<Filter>({
    key: 'beamdesk-monitoring',
    defaultValue: { group: '', plane: '', kind: '' },
    getInitialValueInEffect: false,
  });
  const { EventDisplay, AbovePlots, BelowPlots, groupsInViews } = usePipelineEntry(shown.pipeline);
  const specs = useMemo(
    () => shown.specs.filter(({ group }) => !groupsInViews?.includes(group)),
    [shown.specs, groupsInViews],
  );
  if (specs.length === 0)
    return <EmptyState title={shown.number === null ? 'The plots fill once a run is taken' : 'No histograms'} />;

  const hasEvents = EventDisplay !== undefined;
  const filter = applicable(specs, groupsOf(specs, hasEvents), wanted);
  const { group, plane, kind } = filter;
  const chosen = specs.filter(
    (spec) => spec.group === group && (!plane || spec.plane === plane) && (!kind || spec.kind === kind),
  );
  // Like stands beside like, so that an odd plane stands out. One plane alone needs only one grid.
  const sections =
    distinct(chosen.map((spec) => spec.plane)).length <= 1 ? [''] : distinct(chosen.map((spec) => spec.kind));
  return (
    <>
      <FilterBar specs={specs} hasEvents={hasEvents} {...filter} onChange={setWanted} />
      {AbovePlots && <AbovePlots shown={shown} group={group} specs={chosen} />}
      {hasEvents && group === EVENTS && <EventDisplay shown={shown} />}
      {sections.map((section) => (
        <div key={section} className="plot-grid">
          <DeclaredPlots shown={shown} specs={chosen.filter((spec) => !section || spec.kind === section)} />
        </div>
      ))}
      {BelowPlots && <BelowPlots shown={shown} group={group} specs={chosen} />}
    </>
  );
}

export function MonitoringView(): ReactNode {
  return <ShownPage title="Monitoring">{(shown) => <Monitoring shown={shown} />}</ShownPage>;
}
