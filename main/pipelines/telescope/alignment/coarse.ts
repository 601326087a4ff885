import type { Pair, Plane } from '../../../../common/geometry/geometry.js';
import { rotationOf } from '../../../../common/geometry/rotation.js';
import type { Clusters } from '../cpu/clusters.js';
import type { TelescopeModel } from '../model.js';
import { bestMounting, type Mounting } from './mountings.js';
import { AlignmentFailure, type Move, moved, noMove } from './moves.js';
import { Pairs } from './pairs.js';
import { PeakFit } from './peak-fit.js';
import { signedAsStated } from './tilt-fit.js';
import { isPlainlyTilted, projectedAs, stretchOf } from './tilt.js';

/** Chance alone reaches about 6 somewhere among all the places and widths tried. */
const MIN_SIGNIFICANCE = 7;
/** In noisy data the first number of pairs comes from only a few events, so further tries take more. */
const PAIRS = [50_000, 200_000, 2_000_000];
/** Pairs from few events share their clusters, so chance peaks among them rise higher than Poisson's law allows. */
const BEYOND_DOUBT_SIGNIFICANCE = 3 * MIN_SIGNIFICANCE;
/**
 * A wrong tilt smears the peak over a good share of the beam. Trying all tilts takes 15 times as long and finds higher
 * chance peaks, so it is done only then, on fewer pairs, and must do clearly better.
 */
const TILT_SEARCH = { widthPerBeam: 0.2, pairs: PAIRS.slice(0, 2), bonus: 1.15, minSignificance: 10 };
/** Divergence also scales the beam, but alike in x and y, and it does not narrow the peak by this much. */
const STRETCH = { minGain: 0.1, narrowing: 1.5, acrossShare: 0.3 };

export interface CoarseResult {
  /** All by layer. */
  planes: Plane[];
  moves: Move[];
  /** As stated, but for the mounting. */
  mounted: Plane[];
  /** A note for each layer that is mounted otherwise than stated. */
  remounted: Map<number, string>;
  /** The DUTs that could not be placed, and why. */
  unplaced: Map<number, string>;
  /** Correlated pairs of the layer with the fewest. */
  pairs: number;
}

/** Places each layer by its correlation with the nearest one already placed, outwards from the fixed layer. */
export function alignCoarsely(
  model: TelescopeModel,
  sample: Clusters[],
  fixedLayer: number,
  isFree: (plane: Plane) => boolean,
): CoarseResult {
  const planes = model.layers.map((layer) => layer.plane);
  const [moves, mounted] = [planes.map(noMove), [...planes]];
  const [remounted, unplaced] = [new Map<number, string>(), new Map<number, string>()];
  const pairs: number[] = [];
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
    const correlate = (tries: number[], isAnyTilt: boolean): Mounting => {
      inTime.collect(sample, layer, anchorLayer, anchor, tries[0], model.cuts.windowTicks);
      chance.collect(sample, layer, anchorLayer, anchor, tries[0]);
      const best = bestMounting(plane, inTime, chance, isAnyTilt);
      const isLast = tries.length === 1 || inTime.length < tries[0];
      return isLast || best.peak.significance >= BEYOND_DOUBT_SIGNIFICANCE
        ? best
        : correlate(tries.slice(1), isAnyTilt);
    };
    let found = placed(correlate(PAIRS, false), inTime, anchor);
    const pairsInTime = inTime.length;
    if (!found || (plane.isDut && found.widthPerBeam > TILT_SEARCH.widthPerBeam)) {
      const tilted = correlate(TILT_SEARCH.pairs, true);
      // Significance grows with the root of the number of pairs.
      const toBeat = (found?.peak.significance ?? 0) * Math.sqrt(inTime.length / Math.max(1, pairsInTime));
      const isBetter = tilted.peak.significance > Math.max(TILT_SEARCH.minSignificance, TILT_SEARCH.bonus * toBeat);
      const other = isBetter ? placed(tilted, inTime, anchor) : undefined;
      if (other && STRETCH.narrowing * other.areaMm2 < (found?.areaMm2 ?? Infinity)) found = other;
    }
    if (!found) {
      const reason = whyUncorrelated(plane.isDut ? 'It' : `"${plane.name}"`, anchor, pairsInTime);
      if (!plane.isDut) throw new AlignmentFailure(reason);
      unplaced.set(layer, hasClusters(sample, layer) ? reason : 'It has no hits outside its masks.');
      continue;
    }
    if (found.mounted !== plane)
      remounted.set(layer, `"${plane.name}" is ${found.description} against the geometry given.`);
    [planes[layer], moves[layer], mounted[layer]] = [found.plane, found.move, found.mounted];
    pairs.push(found.pairs);
    if (!plane.isDut) anchors.push(layer);
  }
  return { planes, moves, mounted, remounted, unplaced, pairs: pairs.length > 0 ? Math.min(...pairs) : 0 };
}

type Placed = Mounting & { plane: Plane; move: Move; pairs: number; widthPerBeam: number; areaMm2: number };

/** Fits a mounting's peak, if that is significant. The tilt changes only if the peak plainly calls for it. */
function placed(mounting: Mounting, inTime: Pairs, anchor: Plane): Placed | undefined {
  const { mounted, tried, peak } = mounting;
  if (peak.significance < MIN_SIGNIFICANCE) return undefined;
  const minWidthMm = [0, 1].map((axis) => Math.max(...[tried, anchor].map((p) => pitchAlongMm(p, axis))) / 2);
  const fit = new PeakFit(inTime, tried, peak, minWidthMm as Pair);
  const outcome = (orient: (plane: Plane) => Plane): Placed => {
    const { move, signalPairs, widthPerBeam, sigmaMm } = fit;
    const areaMm2 = sigmaMm[0] * sigmaMm[1];
    return { ...mounting, plane: orient(moved(tried, move)), move, pairs: signalPairs, widthPerBeam, areaMm2 };
  };
  const rigid = outcome((plane) => (tried === mounted ? plane : signedAsStated(plane, mounted).plane));
  if (fit.stretchGain < STRETCH.minGain) return rigid;
  const rigidSigmaMm = fit.sigmaMm;
  fit.stretch();
  const { projection } = fit;
  const [{ along, across }, [xx, xy, yx, yy]] = [stretchOf(projection), projection];
  const [isNarrower, isSameSide] = [
    fit.sigmaMm.some((sigma, axis) => STRETCH.narrowing * sigma < rigidSigmaMm[axis]),
    (xx * yy - xy * yx) * rotationOf(tried)[8] > 0,
  ];
  const statedAlong = 1 / Math.abs(rotationOf(mounted)[8]) - 1;
  const isTilt = isNarrower && isSameSide && Math.abs(across) < STRETCH.acrossShare * Math.abs(along - statedAlong);
  const stretched = outcome((plane) => signedAsStated(projectedAs(plane, projection), mounted).plane);
  // Tracks find a small tilt much better.
  return isTilt && [mounted, tried, stretched.plane].some(isPlainlyTilted) ? stretched : rigid;
}

function whyUncorrelated(subject: string, anchor: Plane, pairs: number): string {
  return (
    `${subject} shows no correlation with "${anchor.name}" in any orientation ` +
    `(${pairs} pairs of clusters in time). Check that both planes see the beam, that their ` +
    'events or clocks are in step, and the time window; or take more data.'
  );
}

function hasClusters(sample: Clusters[], layer: number): boolean {
  return sample.some((clusters) => {
    for (let frame = clusters.firstFrame; frame < clusters.endFrame; frame++) {
      if (clusters.end(frame, layer) > clusters.start(frame, layer)) return true;
    }
    return false;
  });
}

/** Along global x or y. */
function pitchAlongMm(plane: Plane, axis: number): number {
  const r = rotationOf(plane);
  return Math.hypot(r[3 * axis] * plane.pitchMm[0], r[3 * axis + 1] * plane.pitchMm[1]);
}
