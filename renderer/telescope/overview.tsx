import type { ReactNode } from 'react';
import type { TrendSample } from '../../common/runs/rate-trend.js';
import { DeclaredPlots } from '../components/declared-plots.js';
import { NoResults } from '../components/no-results.js';
import type { Shown } from '../engine/shown.js';
import { EVENT_RATE } from '../overview/event-rate.js';
import type { TrendSpec } from '../plots/trend-plot.js';
import { RateTrend } from '../trends/rate-trend.js';
import { CutFlow } from './cut-flow.js';
import { DataNotices } from './data-notices.js';
import { EfficiencyTable } from './efficiency-table.js';
import { EventDisplay } from './event-display.js';
import { PlaneTiles } from './plane-tiles.js';
import { isTrackless } from './shown.js';

const TRACKLESS_KINDS = ['hit-map', 'cluster-size', 'cluster-charge'];
const KEY_KINDS = ['hit-map', 'residual-x', 'residual-y'];

const FRAME_RATE: TrendSpec<TrendSample> = {
  ...EVENT_RATE,
  series: [{ label: 'Frames', valueOf: (sample) => sample.framesHz }],
};

const RATES: TrendSpec<TrendSample> = {
  ...EVENT_RATE,
  series: [{ label: 'Tracks', valueOf: (sample) => sample.tracksHz }, ...FRAME_RATE.series],
};

export function Overview({ shown }: { shown: Shown }): ReactNode {
  const { summary, specs } = shown;
  if (summary === null) return <NoResults shown={shown} awaited={isTrackless(shown) ? 'hits' : 'tracks'} />;
  if (isTrackless(shown)) {
    return (
      <>
        <PlaneTiles shown={shown} summary={summary} />
        <div className="key-plots">
          <DeclaredPlots shown={shown} specs={specs.filter(({ kind }) => TRACKLESS_KINDS.includes(kind))} />
          <RateTrend shown={shown} spec={FRAME_RATE} />
        </div>
      </>
    );
  }
  const keyPlane = summary.planes.find((plane) => plane.isDut) ?? summary.planes[summary.planes.length >> 1];
  return (
    <>
      <DataNotices shown={shown} />
      <PlaneTiles shown={shown} summary={summary} />
      <div className="key-plots">
        <DeclaredPlots
          shown={shown}
          specs={specs.filter((spec) => spec.plane === keyPlane.name && KEY_KINDS.includes(spec.kind))}
        />
        <EventDisplay shown={shown} />
        <RateTrend shown={shown} spec={RATES} />
      </div>
      <EfficiencyTable shown={shown} />
      <CutFlow summary={summary} />
    </>
  );
}
