import { MAX_HITS, type RichSettings } from '../../../../common/rich/rich.js';
import { DISTANCE_BINS, GRID_RADII, MAX_CANDIDATES, TUNING } from '../tuning.js';
import { Circle } from './circle.js';
import type { Hits } from './hits.js';
import type { Finder } from './rings.js';

/**
 * NaNet's finder: at each point of a grid, a histogram of the distances to the hits. The highest peak is a ring; it is
 * fitted, and its hits leave the search. In two steps, a grid of half as many cells a side says where to look.
 */
export function histogramFinder(settings: RichSettings): Finder {
  const { gridCells, minRingHits, minRadiusMm, maxRadiusMm } = settings;
  const cellMm = (GRID_RADII * settings.fullRadiusMm) / gridCells;
  const [isUsed, isChosen] = [new Uint8Array(MAX_HITS), new Uint8Array(MAX_HITS)];
  const bins = new Int32Array(DISTANCE_BINS);
  const [circle, best] = [new Circle(), new Circle()];

  /** Hits in the fullest window of two bins, each half a cell wide. Leaves that ring in `circle`. */
  function peak({ count, xMm, yMm }: Hits, x: number, y: number, widthMm: number): number {
    const binMm = widthMm / 2;
    const last = Math.min(Math.ceil(maxRadiusMm / binMm), DISTANCE_BINS - 1);
    for (let bin = 0; bin <= last; bin++) bins[bin] = 0;
    for (let hit = 0; hit < count; hit++) {
      const bin = Math.floor(Math.sqrt((xMm[hit] - x) ** 2 + (yMm[hit] - y) ** 2) / binMm);
      if (isUsed[hit] === 0 && bin <= last) bins[bin]++;
    }
    let height = 0;
    for (let bin = Math.max(1, Math.floor(minRadiusMm / binMm)); bin <= last; bin++) {
      if (bins[bin - 1] + bins[bin] <= height) continue;
      height = bins[bin - 1] + bins[bin];
      circle.set(x, y, bin * binMm);
    }
    return height;
  }

  /** Leaves the highest peak in `best`. */
  function highestPeak(hits: Hits, leftMm: number, bottomMm: number): number {
    let highest = 0;
    for (let coarse = 0; coarse < (gridCells / 2) ** 2; coarse++) {
      const x = leftMm + cellMm * (2 * (coarse % (gridCells / 2)) + 1);
      const y = bottomMm + cellMm * (2 * Math.floor(coarse / (gridCells / 2)) + 1);
      if (settings.finder === 'histogram-two-step' && peak(hits, x, y, 2 * cellMm) < minRingHits) continue;
      for (let fine = 0; fine < 4; fine++) {
        const height = peak(hits, x + cellMm * ((fine & 1) - 0.5), y + cellMm * ((fine >> 1) - 0.5), cellMm);
        if (height <= highest) continue;
        highest = height;
        best.set(circle.x, circle.y, circle.radius);
      }
    }
    return highest;
  }

  function choose({ count, xMm, yMm }: Hits, reachMm: number): number {
    let chosen = 0;
    for (let hit = 0; hit < count; hit++) {
      chosen += isChosen[hit] = Number(isUsed[hit] === 0 && Math.abs(best.residual(xMm[hit], yMm[hit])) <= reachMm);
    }
    return chosen;
  }

  const markUsed = (count: number): void => {
    for (let hit = 0; hit < count; hit++) isUsed[hit] |= isChosen[hit];
  };

  return (hits, candidates) => {
    const { count, xMm, yMm } = hits;
    if (count < minRingHits) return;
    isUsed.fill(0);
    const ys = yMm.subarray(0, count);
    const leftMm = (xMm[0] + xMm[count - 1] - gridCells * cellMm) / 2;
    const bottomMm = (Math.min(...ys) + Math.max(...ys) - gridCells * cellMm) / 2;
    while (candidates.count < MAX_CANDIDATES && highestPeak(hits, leftMm, bottomMm) >= minRingHits) {
      choose(hits, cellMm / 2);
      best.fit(hits, isChosen);
      const chosen = choose(hits, TUNING.reachSigmas * settings.hitSigmaMm);
      best.fit(hits, isChosen);
      markUsed(count);
      candidates.add(best, chosen);
    }
  };
}
