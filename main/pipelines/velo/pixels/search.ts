import { MAX_VELO_HITS } from '../../../../common/velo/velo.js';
import { LAYERS, PIXEL, SEARCH, type Sweep } from './cuts.js';
import { azimuthOf, Layers, STEPS_PER_RAD } from './layers.js';

export const NO_HIT = 0xffff;

/** Looks for free hits that continue a line. A search leaves its answer in the fields. */
export class HitSearch extends Layers {
  /** 0 for a free hit; else its place on its track, from 1 at the downstream end. */
  readonly place = new Uint8Array(MAX_VELO_HITS);
  outer = NO_HIT;
  inner = NO_HIT;
  chi2 = 0;
  /** The logarithm of the odds that the match is chance, but for a constant. */
  cost = 0;

  /** The free hit of `layer` that best continues the line from `outer` through `middle`. */
  continueLine(outer: number, middle: number, layer: number, maxChi2: number): void {
    const { x, y, z, keys, place } = this;
    this.inner = NO_HIT;
    const start = this.starts[layer];
    const end = this.starts[layer + 1];
    const perBase = 1 / (z[middle] - z[outer]);
    const slopeX = (x[middle] - x[outer]) * perBase;
    const slopeY = (y[middle] - y[outer]) * perBase;
    const reach = this.middleZ[layer] - z[middle];
    const aimX = x[middle] + slopeX * reach;
    const aimY = y[middle] + slopeY * reach;
    const radius2 = aimX * aimX + aimY * aimY + 1;
    // A line that goes on across the beam axis would join two particles that fly apart.
    const crossesAxis = aimX * x[middle] + aimY * y[middle] < 0;
    if (start === end || crossesAxis || !(radius2 < PIXEL.outerRadiusMm ** 2)) return;
    const kink = PIXEL.kinkVariance + PIXEL.kinkVariancePerSlope2 * (slopeX * slopeX + slopeY * slopeY);
    const scatterRad = Math.sqrt(
      (maxChi2 * missVariance(-Math.abs(reach) - PIXEL.halfDepthMm, perBase, kink)) / radius2,
    );
    const driftRad = (PIXEL.halfDepthMm * Math.abs(aimX * slopeY - aimY * slopeX)) / radius2;
    const half = halfWindow(scatterRad + driftRad, end - start);
    const from = (azimuthOf(aimX, aimY) - half) & 0xffff;
    let [best, bestChi2, bestVariance] = [NO_HIT, maxChi2, 0];
    let hit = this.firstFrom(layer, from);
    for (let left = Math.min(end - start, SEARCH.maxScannedHits); left > 0; left--, hit++) {
      if (hit === end) hit = start;
      if ((((keys[hit] >>> 16) - from) & 0xffff) > 2 * half) break;
      const dz = z[hit] - z[middle];
      if (place[hit] !== 0 || dz >= 0) continue;
      const variance = missVariance(dz, perBase, kink);
      const chi2 = ((x[hit] - x[middle] - slopeX * dz) ** 2 + (y[hit] - y[middle] - slopeY * dz) ** 2) / variance;
      if (chi2 >= bestChi2) continue;
      best = hit;
      bestChi2 = chi2;
      bestVariance = variance;
    }
    if (best === NO_HIT) return;
    this.inner = best;
    this.chi2 = bestChi2;
    this.cost = Math.log((bestChi2 + PIXEL.chi2Floor) * bestVariance);
  }

  /** The best triplet of free hits around `middle` that ends in `layer`. */
  seed(middle: number, middleLayer: number, layer: number, sweep: Sweep): void {
    const { x, y, z, keys, place } = this;
    let [bestOuter, bestInner, bestChi2, bestCost] = [NO_HIT, NO_HIT, 0, sweep.maxCost];
    const lastLayer = Math.min(LAYERS - 1, layer + sweep.span);
    for (
      let outerLayer = Math.max(layer + 1, middleLayer + 1 - sweep.overlaps);
      outerLayer <= lastLayer;
      outerLayer++
    ) {
      const start = this.starts[outerLayer];
      const end = this.starts[outerLayer + 1];
      const half = halfWindow(sweep.windowRad, end - start);
      const from = ((keys[middle] >>> 16) - half) & 0xffff;
      let outer = this.firstFrom(outerLayer, from);
      for (let left = Math.min(end - start, SEARCH.maxScannedHits); left > 0; left--, outer++) {
        if (outer === end) outer = start;
        if ((((keys[outer] >>> 16) - from) & 0xffff) > 2 * half) break;
        const dz = z[outer] - z[middle];
        if (place[outer] !== 0 || dz <= 0) continue;
        const slopeX = (x[outer] - x[middle]) / dz;
        const slopeY = (y[outer] - y[middle]) / dz;
        const slope2 = slopeX * slopeX + slopeY * slopeY + 1e-8;
        if (slope2 > sweep.maxSlope ** 2) continue;
        this.continueLine(outer, middle, layer, sweep.maxChi2);
        if (this.inner === NO_HIT) continue;
        const missMm2 = (x[middle] * slopeY - y[middle] * slopeX) ** 2 / slope2;
        const beamZ = z[middle] - (x[middle] * slopeX + y[middle] * slopeY) / slope2;
        const cost =
          this.cost +
          PIXEL.missCost * Math.log(1 + missMm2 / PIXEL.missMm2) +
          PIXEL.beamZCost * Math.log(1 + (beamZ * beamZ) / PIXEL.beamZMm2) +
          PIXEL.gapCost * Math.max(0, outerLayer - layer - 2);
        if (cost < bestCost) [bestOuter, bestInner, bestChi2, bestCost] = [outer, this.inner, this.chi2, cost];
      }
    }
    this.outer = bestOuter;
    this.inner = bestInner;
    this.chi2 = bestChi2;
    this.cost = bestCost;
  }
}

/** Of a hit's distance from the line through two others, from their errors and from scattering in the nearer. */
function missVariance(dz: number, perBase: number, kinkVariance: number): number {
  const lever = dz * perBase;
  return 2 * PIXEL.hitVarianceMm2 * (1 + lever + lever * lever) + kinkVariance * dz * dz;
}

/** In a crowded layer windows narrow, to half of the hits that a search may look at. That bounds the work. */
function halfWindow(wantedRad: number, layerHits: number): number {
  const crowdedSteps = (16_384 * SEARCH.maxScannedHits) / Math.max(layerHits, SEARCH.maxScannedHits);
  return Math.floor(Math.min(wantedRad * STEPS_PER_RAD, crowdedSteps));
}
