import { Select } from '@mantine/core';
import { type ReactNode, useMemo } from 'react';
import type { Quantity, RunPoint } from '../../common/review/review.js';
import { Notice } from '../components/notice.js';
import { wordFilter } from '../components/word-filter.js';
import { api, type ApiOutputs } from '../engine/api.js';
import { formatCount, formatUnit } from '../format.js';
import { navigate } from '../engine/route.js';
import { type XyAxis, XyPlot, type XySeries } from '../plots/xy-plot.js';
import { axisTitle, quantityGroups, valueText } from './quantity-text.js';
import { useCatalogue, useQuantities } from '../engine/run-queries.js';
import { review, type ReviewState, useReview } from './review-state.js';

/** More cannot be told apart. */
const MAX_CURVES = 12;
const NOTE = 'run ';

function axisOf(quantity: Quantity): XyAxis {
  return { title: axisTitle(quantity), kind: ({ run: 'whole', started: 'time' } as const)[quantity.name] };
}

function seriesOf({ points, splitBy, y }: ApiOutputs['runs']['series']): XySeries[] {
  const isMixed = new Set(points.map(({ isSimulated }) => isSimulated)).size > 1;
  const labelOf = ({ isBad, isUnaligned, isSimulated, isSampled, analysis, split }: RunPoint): string => {
    if (isBad) return 'Tagged bad';
    const label = splitBy ? `${splitBy.title} ${valueText(split, splitBy)} ${formatUnit(splitBy.unit)}`.trim() : 'Runs';
    const ofResults = [isUnaligned && 'unaligned', isSampled && 'sampled', analysis !== null && 're-analysed'];
    return [label, isMixed && isSimulated && 'simulated', ...(y.kind === 'result' ? ofResults : [])]
      .filter(Boolean)
      .join(', ');
  };
  const groups = new Map<string, RunPoint[]>();
  for (const point of points.toSorted((a, b) => Number(a.isBad) - Number(b.isBad))) {
    const label = labelOf(point);
    if (!groups.has(label)) groups.set(label, []);
    groups.get(label)!.push(point);
  }
  return [...groups].map(([label, members]) => ({
    label,
    // A line through repeated settings would zigzag.
    shape: !members[0].isBad && new Set(members.map(({ x }) => x)).size === members.length ? 'joined-points' : 'points',
    points: members.map(({ run, x, y, interval }) => ({ x, y, interval, note: NOTE + run })),
  }));
}

function ResultsPlot({ search, y }: { search: string; y: string }): ReactNode {
  const { plot, results } = useReview();
  const query = { search, results, x: plot.x, y, splitBy: plot.splitBy ?? undefined };
  const { data, error } = useCatalogue(['series', query], () => api.runs.series.query(query));
  const drawn = useMemo(() => data && { x: axisOf(data.x), y: axisOf(data.y), series: seriesOf(data) }, [data]);
  if (error) return <Notice tone="error" title={error.message} />;
  if (!data || !drawn) return null;
  if (drawn.series.length > MAX_CURVES) {
    return (
      <Notice tone="warning" title={`That would be ${drawn.series.length} curves.`}>
        Narrow the search, or split by a setting with fewer values.
      </Notice>
    );
  }
  const remarks = [
    search && `Runs: ${search}`,
    data.points.some(({ isSimulated }) => isSimulated) &&
      (data.points.every(({ isSimulated }) => isSimulated) ? 'SIMULATION' : 'partly SIMULATION'),
    data.points.some(({ isSampled }) => isSampled) &&
      data.y.kind === 'result' &&
      'counts of sampled runs are of the sample alone',
    results === 'online' ? 'online results' : 'newest re-analysis where there is one',
    data.points.some(({ interval }) => interval) && '68 % intervals',
    data.points.some(({ isUnaligned }) => isUnaligned) &&
      data.y.kind === 'result' &&
      'efficiencies and widths of unaligned runs are not results',
    data.lacking > 0 && `${formatCount(data.lacking)} without a number are left out`,
  ];
  return (
    <div className="results-plot">
      <XyPlot
        title={`${data.y.title} against ${data.x.kind === 'run' ? data.x.title.toLowerCase() : data.x.title}`}
        caption={remarks.filter(Boolean).join(' · ')}
        {...drawn}
        onPick={({ note = '' }) => navigate({ view: 'record', source: `run/${note.slice(NOTE.length)}` })}
      />
    </div>
  );
}

/** Any result against run number, time, a setting or another result. */
export function ResultsTab({ search }: { search: string }): ReactNode {
  const { plot } = useReview();
  const quantities = useQuantities();
  const groups = useMemo(() => quantityGroups(quantities), [quantities]);
  const y = plot.y ?? quantities.find(({ kind, isEmpty }) => kind === 'result' && !isEmpty)?.name ?? 'events';
  const select = (key: keyof ReviewState['plot'], label: string, value: string | null): ReactNode => (
    <Select
      label={label}
      size="xs"
      w="20rem"
      searchable
      filter={wordFilter}
      placeholder="Nothing"
      allowDeselect={false}
      clearable={key === 'splitBy'}
      clearButtonProps={{ 'aria-label': 'One curve' }}
      comboboxProps={{ keepMounted: false }}
      data={groups}
      value={value}
      onFocus={(event) => event.target.select()}
      onChange={(name) => review.update({ plot: { ...plot, [key]: name } })}
    />
  );
  return (
    <>
      <div className="controls results-choice">
        {select('y', 'Plot', y)}
        {select('x', 'Against', plot.x)}
        {select('splitBy', 'A curve for each', plot.splitBy)}
        <p className="remark">A click opens the nearest run.</p>
      </div>
      <ResultsPlot search={search} y={y} />
    </>
  );
}
