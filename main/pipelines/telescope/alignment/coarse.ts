import type { Pair, Plane } from '../../../../common/geometry/geometry.js';
import { aboutAxis, compose, type Rotation, rotationOf } from '../../../../common/geometry/rotation.js';
import type { Clusters } from '../cpu/clusters.js';
import type { TelescopeModel } from '../model.js';
import { findPeak, type Peak } from './correlation-peak.js';
import { AlignmentFailure, type Move, moved, noMove, oriented } from './moves.js';
import { Pairs } from './pairs.js';
import { fitPeak } from './peak-fit.js';

/** Chance alone reaches about 6 somewhere among all the places and widths tried. */
const MIN_SIGNIFICANCE = 7;
/** Another mounting must correlate this much better than the stated one to replace it. */
const STATED_MOUNTING_BONUS = 1.1;
/** In noisy data the first number of pairs comes from only a few events, so further tries take more. */
const PAIRS = [50_000, 200_000, 2_000_000];
/** Pairs from few events share their clusters, so chance peaks among them rise higher than Poisson's law allows. */
const BEYOND_DOUBT_SIGNIFICANCE = 3 * MIN_SIGNIFICANCE;

const quarterTurns = (turns: number): Rotation => aboutAxis(2, (turns * Math.PI) / 2);

/** The eight ways to put a rectangle back into its own plane, the stated one first. */
const MOUNTINGS: { description: string; change: Rotation }[] = [
  { description: 'as stated', change: quarterTurns(0) },
  { description: 'turned by 90°', change: quarterTurns(1) },
  { description: 'turned by 180°', change: quarterTurns(2) },
  { description: 'turned by −90°', change: quarterTurns(-1) },
  { description: 'mirrored in x', change: aboutAxis(1, Math.PI) },
  { description: 'mirrored in y', change: aboutAxis(0, Math.PI) },
  { description: 'mirrored, with x and y exchanged', change: compose(quarterTurns(1), aboutAxis(0, Math.PI)) },
  { description: 'mirrored, with x and −y exchanged', change: compose(quarterTurns(-1), aboutAxis(0, Math.PI)) },
];

export interface CoarseResult {
  /** Both by layer. */
  planes: Plane[];
  moves: Move[];
  /** Correlated pairs of the layer with the fewest. */
  pairs: number;
  notes: string[];
}

/** Places each layer by its correlation with the nearest one already placed, outwards from the fixed layer. */
export function alignCoarsely(
  model: TelescopeModel,
  sample: Clusters[],
  fixedLayer: number,
  isFree: (plane: Plane) => boolean,
): CoarseResult {
  const planes = model.layers.map((layer) => layer.plane);
  const result: CoarseResult = { planes, moves: planes.map(noMove), pairs: Infinity, notes: [] };
  const distanceMm = (a: number, b: number): number => Math.abs(planes[a].positionMm[2] - planes[b].positionMm[2]);
  const anchors = [...planes.keys()].filter(
    (layer) => layer === fixedLayer || !(isFree(planes[layer]) || planes[layer].isDut),
  );
  const order = [...planes.keys()]
    .filter((layer) => layer !== fixedLayer && isFree(planes[layer]))
    .sort((a, b) => +planes[a].isDut - +planes[b].isDut || distanceMm(a, fixedLayer) - distanceMm(b, fixedLayer));
  const [inTime, chance] = [new Pairs(), new Pairs()];
  for (const layer of order) {
    const [anchorLayer] = anchors.toSorted((a, b) => distanceMm(a, layer) - distanceMm(b, layer));
    const [plane, anchor] = [planes[layer], planes[anchorLayer]];
    const correlate = (maxPairs: number): Mounting => {
      inTime.collect(sample, layer, anchorLayer, anchor, maxPairs, model.cuts.windowTicks);
      chance.collect(sample, layer, anchorLayer, anchor, maxPairs);
      return bestMounting(plane, inTime, chance);
    };
    let best = correlate(PAIRS[0]);
    for (let tries = 1; tries < PAIRS.length && inTime.length >= PAIRS[tries - 1]; tries++) {
      if (best.peak.significance >= BEYOND_DOUBT_SIGNIFICANCE) break;
      best = correlate(PAIRS[tries]);
    }
    if (best.peak.significance < MIN_SIGNIFICANCE) {
      throw new AlignmentFailure(
        `"${plane.name}" shows no correlation with "${anchor.name}" in any orientation ` +
          `(${inTime.length} pairs of clusters in time). Check that both planes see the beam, that their ` +
          'events or clocks are in step, and the time window; or take more data.',
      );
    }
    if (best.mounted !== plane) result.notes.push(`"${plane.name}" is ${best.description} against the geometry given.`);
    const minWidthMm = [0, 1].map((axis) => Math.max(...[best.mounted, anchor].map((p) => pitchAlongMm(p, axis))) / 2);
    const { move, pairs } = fitPeak(inTime, best.mounted, best.peak, minWidthMm as Pair);
    planes[layer] = moved(best.mounted, move);
    result.moves[layer] = move;
    result.pairs = Math.min(result.pairs, pairs);
    if (!plane.isDut) anchors.push(layer);
  }
  return result;
}

interface Mounting {
  description: string;
  mounted: Plane;
  peak: Peak;
}

function bestMounting(plane: Plane, inTime: Pairs, chance: Pairs): Mounting {
  return MOUNTINGS.map(({ description, change }, index) => {
    const mounted = index === 0 ? plane : oriented(plane, compose(rotationOf(plane), change));
    for (const pairs of [inTime, chance]) pairs.place(mounted);
    const peak = findPeak(inTime, chance);
    return { description, mounted, peak, rank: peak.significance * (index === 0 ? STATED_MOUNTING_BONUS : 1) };
  }).sort((a, b) => b.rank - a.rank)[0];
}

/** Along global x or y. */
function pitchAlongMm(plane: Plane, axis: number): number {
  const r = rotationOf(plane);
  return Math.hypot(r[3 * axis] * plane.pitchMm[0], r[3 * axis + 1] * plane.pitchMm[1]);
}
