import type { Clusters } from '../cpu/clusters.js';
import { Probe } from '../cpu/probe.js';
import { TrackFinder } from '../cpu/track-finder.js';
import { HEADER } from '../layout.js';
import type { TelescopeModel } from '../model.js';

/** Chance alone reaches about 4.5 somewhere among all the planes and moments tried. */
const MIN_SIGNIFICANCE = 6;
const MIN_SIDE_ENTRIES = 20;
/** A smaller step in a residual spoils no alignment, however significant it is. */
const MIN_STEP = { widths: 0.1, mm: 0.002 };
/** A plane that has left the match window loses far more of its matches than a change of rate or noise could cost. */
const MIN_MATCH_RATIO = 2;
/** Of a larger sample, only every so many frames are looked at. */
const MOST_HITS = 500_000;

export const countFrames = (sample: Clusters[]): number =>
  sample.reduce((sum, { firstFrame, endFrame }) => sum + endFrame - firstFrame, 0);

/** Frames count through the whole sample. */
function framesOf(sample: Clusters[], from: number, to: number): Clusters[] {
  let passed = 0;
  return sample.flatMap((clusters) => {
    const { firstFrame, endFrame } = clusters;
    const [first, end] = [from, to].map((at) => Math.max(firstFrame, Math.min(endFrame, firstFrame + at - passed)));
    passed += endFrame - firstFrame;
    return first < end ? clusters.part(first, end) : [];
  });
}

interface Step {
  frame: number;
  significance: number;
  /** Of the entries before it and after it. */
  means: [number, number];
  counts: [number, number];
  width: number;
}

/** Values in the order of their frames. */
class Series {
  private readonly frames: number[] = [];
  private readonly values: number[] = [];

  add(frame: number, value: number): void {
    this.frames.push(frame);
    this.values.push(value);
  }

  /** Where the means before and after differ most significantly, if they do at all. */
  step(): Step | undefined {
    const { values } = this;
    const { length } = values;
    const total = values.reduce((sum, value) => sum + value, 0);
    const width = Math.sqrt(values.reduce((sum, value) => sum + (value - total / length) ** 2, 0) / length);
    let best: Step | undefined;
    for (let count = 1, sum = values[0]; count <= length - MIN_SIDE_ENTRIES; sum += values[count++]) {
      const [before, after] = [sum / count, (total - sum) / (length - count)];
      const significance = Math.abs(after - before) / (width * Math.sqrt(1 / count + 1 / (length - count)));
      if (count < MIN_SIDE_ENTRIES || !(significance > (best?.significance ?? MIN_SIGNIFICANCE))) continue;
      best = {
        frame: this.frames[count],
        significance,
        means: [before, after],
        counts: [count, length - count],
        width,
      };
    }
    return best;
  }
}

/** A layer's unbiased residuals, and whether each track found a cluster there. */
function seriesOf(model: TelescopeModel, sample: Clusters[], layer: number): Record<'x' | 'y' | 'matches', Series> {
  const series = { x: new Series(), y: new Series(), matches: new Series() };
  const { columns, rows, pitchMm } = model.layers[layer].plane;
  const stride = Math.ceil(sample.reduce((sum, { input }) => sum + input[HEADER.hitCount], 0) / MOST_HITS);
  let at = 0;
  for (const clusters of sample) {
    const probe = new Probe(model, clusters);
    let frame = clusters.firstFrame;
    const finder = new TrackFinder(model, clusters, (track) => {
      track.predict(model.fitTables, layer);
      const cluster = probe.match(track, frame, layer);
      const isInside =
        Math.abs(track.xMm) < (columns * pitchMm[0]) / 2 && Math.abs(track.yMm) < (rows * pitchMm[1]) / 2;
      if (isInside) series.matches.add(at, Number(cluster >= 0));
      if (cluster < 0) return;
      series.x.add(at, clusters.xMm[cluster] - track.xMm);
      series.y.add(at, clusters.yMm[cluster] - track.yMm);
    });
    for (; frame < clusters.endFrame; frame++, at++) {
      // A plane that has fallen silent has not moved.
      const hasClusters = clusters.end(frame, layer) > clusters.start(frame, layer);
      if (at % stride === 0 && hasClusters && !finder.isShower(frame)) finder.find(frame, model.searches[layer]);
    }
  }
  return series;
}

export interface Split {
  before: Clusters[];
  after: Clusters[];
  /** More tracks find their cluster before the step than after it. */
  isBetterBefore: boolean;
}

/** Cuts a sample in two where one of these layers' residuals step most clearly, as when a plane is knocked. */
export function splitAtMove(model: TelescopeModel, sample: Clusters[], layers: number[]): Split | undefined {
  const steps = layers.flatMap((layer) => {
    const { x, y, matches } = seriesOf(model, sample, layer);
    const shifts = [x, y]
      .flatMap((series) => series.step() ?? [])
      .filter(({ means, width }) => Math.abs(means[1] - means[0]) > Math.max(MIN_STEP.mm, MIN_STEP.widths * width))
      .map((step) => ({ ...step, matched: step.counts }));
    const losses = [matches.step() ?? []]
      .flat()
      .filter(({ means }) => Math.max(...means) > MIN_MATCH_RATIO * Math.min(...means))
      .map((step) => ({ ...step, matched: step.counts.map((count, side) => count * step.means[side]) }));
    return [...shifts, ...losses];
  });
  if (steps.length === 0) return undefined;
  const { frame, matched } = steps.reduce((a, b) => (b.significance > a.significance ? b : a));
  // The frame at the step goes to neither side, so each is shorter than the sample.
  return {
    before: framesOf(sample, 0, frame),
    after: framesOf(sample, frame + 1, Infinity),
    isBetterBefore: matched[0] > matched[1],
  };
}
