import { type Plane, referenceIndex } from '../../../../common/geometry/geometry.js';
import type { HistogramSet } from '../../../../common/histograms/histogram.js';
import { COUNTER } from '../layout.js';
import { HistogramGains } from './histogram-gains.js';
import { correlationPeak, type Peak, residualPeak } from './peaks.js';

/** Enough to measure a plane with. */
export const WINDOW_TRACKS = 200;
/** A small plane, which few tracks cross, is not waited for beyond this. */
const MOST_TRACKS = 1000;
/** With fewer whole tracks for each that probes a plane, the other planes' probes will never come. */
const LOST_TRACKS_SHARE = 0.1;

/** What tracks have told about one plane in a window of time. */
export interface PlaneSample {
  hits: number;
  probes: number;
  matched: number;
  /** Unbiased, in local x and y. */
  residuals: Peak[];
  /** In global x and y. The reference plane has none. */
  correlations: Peak[];
}

/** Cuts a run into windows with enough tracks, which are the same for all planes. */
export class TrackWindow {
  private readonly gains = new HistogramGains();

  constructor(private readonly planes: Plane[]) {}

  isFull(histograms: HistogramSet): boolean {
    const probes = this.planes.map(({ name }) => this.gains.peek(histograms, `counters/${name}`, COUNTER.probes));
    const [least, most] = [Math.min(...probes), Math.max(...probes)];
    const areTracksLost = this.gains.peek(histograms, 'tracks', 0) < LOST_TRACKS_SHARE * most;
    return least >= WINDOW_TRACKS || most >= (areTracksLost ? WINDOW_TRACKS : MOST_TRACKS);
  }

  /** Closes it, and opens the next. */
  take(histograms: HistogramSet): PlaneSample[] {
    const take = (id: string): ReturnType<HistogramGains['take']> => this.gains.take(histograms, id);
    const reference = this.planes[referenceIndex({ planes: this.planes, scatterers: [] })];
    take('tracks');
    return this.planes.map((plane) => {
      const { bins } = take(`counters/${plane.name}`);
      const [hits, probes, matched] = [bins[COUNTER.hits], bins[COUNTER.probes], bins[COUNTER.matched]];
      return {
        hits,
        probes,
        matched: Math.min(probes, matched),
        residuals: ['x', 'y'].map((axis) => residualPeak(take(`residual-${axis}/${plane.name}`))),
        correlations: plane === reference ? [] : [0, 1].map((axis) => correlationPeak(take, plane, reference, axis)),
      };
    });
  }
}
