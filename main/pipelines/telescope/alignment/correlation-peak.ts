import { Matrix, solve } from 'ml-matrix';
import type { Pair } from '../../../../common/geometry/geometry.js';
import { MOVE, type Move, noMove } from './moves.js';
import type { Differences } from './pairs.js';

const FINEST_CELLS = 256;
const COARSEST_CELLS = 8;
const REFINEMENTS = 25;
const WINDOW_SIGMAS = 4;

export interface Peak {
  /** In standard deviations above chance. */
  significance: number;
  centreMm: Pair;
  widthMm: Pair;
  pairs: number;
  /** Chance pairs under the peak. */
  backgroundPerMm2: number;
}

/**
 * The most significant excess of in-time pairs over chance pairs, at any place and of any width. A narrow beam makes
 * a peak by chance too, which is why a flat background will not do.
 */
export function findPeak(inTime: Differences, chance: Differences): Peak {
  const [xMin, xSpan] = rangeOf(inTime.xMm);
  const [yMin, ySpan] = rangeOf(inTime.yMm);
  const grid = ({ xMm, yMm }: Differences): Float64Array => {
    const counts = new Float64Array(FINEST_CELLS ** 2);
    for (let pair = 0; pair < xMm.length; pair++) {
      const x = Math.floor(((xMm[pair] - xMin) / xSpan) * FINEST_CELLS);
      const y = Math.floor(((yMm[pair] - yMin) / ySpan) * FINEST_CELLS);
      if (x >= 0 && x < FINEST_CELLS && y >= 0 && y < FINEST_CELLS) counts[y * FINEST_CELLS + x]++;
    }
    return counts;
  };
  const scale = inTime.xMm.length / Math.max(1, chance.xMm.length);
  let best: Peak = { significance: 0, centreMm: [0, 0], widthMm: [xSpan, ySpan], pairs: 0, backgroundPerMm2: 0 };
  let [seen, background] = [grid(inTime), grid(chance)];
  for (let cells = FINEST_CELLS; cells >= COARSEST_CELLS; cells /= 2) {
    for (let y = 0; y < cells - 1; y++) {
      for (let x = 0; x < cells - 1; x++) {
        const count = blockSum(seen, cells, x, y);
        if (count === 0) continue;
        const byChance = blockSum(background, cells, x, y);
        // The chance count is a measurement too, so take it one standard deviation high.
        const expected = scale * (byChance + Math.sqrt(byChance) + 1);
        if (count <= expected) continue;
        const significance = Math.sqrt(2 * (count * Math.log(count / expected) - count + expected));
        if (!(significance > best.significance)) continue;
        const widthMm: Pair = [xSpan / cells, ySpan / cells];
        const centreMm: Pair = [xMin + (x + 1) * widthMm[0], yMin + (y + 1) * widthMm[1]];
        const backgroundPerMm2 = expected / (4 * widthMm[0] * widthMm[1]);
        best = { significance, centreMm, widthMm, pairs: count - expected, backgroundPerMm2 };
      }
    }
    [seen, background] = [halved(seen, cells), halved(background, cells)];
  }
  return best;
}

/**
 * Fits a shift and a rotation to the pairs around a peak, as a Gaussian on a flat background, by expectation and
 * maximisation. `minWidthMm` keeps the Gaussian from collapsing onto one point of the pixel lattice.
 */
export function fitPeak(differences: Differences, peak: Peak, minWidthMm: Pair): { move: Move; pairs: number } {
  const { armXMm, armYMm, xMm, yMm } = differences;
  const move = noMove();
  [move[MOVE.x], move[MOVE.y]] = peak.centreMm;
  let [sigmaX, sigmaY] = peak.widthMm.map((widthMm, axis) => Math.max(widthMm, minWidthMm[axis]));
  let signal = peak.pairs;
  let { backgroundPerMm2 } = peak;
  for (let refinement = 0; refinement < REFINEMENTS; refinement++) {
    const height = signal / (2 * Math.PI * sigmaX * sigmaY);
    const [shiftX, shiftY, turn] = [move[MOVE.x], move[MOVE.y], move[MOVE.aboutZ]];
    let [inside, sum, sumX, sumY, sumXx, sumYy, armX, armY, armXx, armYy, torque] = new Array<number>(11).fill(0);
    for (let pair = 0; pair < xMm.length; pair++) {
      // In units of the widths; the arms are the derivatives by the rotation.
      const byTurnX = -armYMm[pair] / sigmaX;
      const byTurnY = armXMm[pair] / sigmaY;
      const x = (xMm[pair] - shiftX) / sigmaX - turn * byTurnX;
      const y = (yMm[pair] - shiftY) / sigmaY - turn * byTurnY;
      if (Math.abs(x) > WINDOW_SIGMAS || Math.abs(y) > WINDOW_SIGMAS) continue;
      const density = height * Math.exp(-(x * x + y * y) / 2);
      const share = density / (density + backgroundPerMm2);
      inside++;
      sum += share;
      sumX += share * x;
      sumY += share * y;
      sumXx += share * x * x;
      sumYy += share * y * y;
      armX += share * byTurnX;
      armY += share * byTurnY;
      armXx += share * byTurnX * byTurnX;
      armYy += share * byTurnY * byTurnY;
      torque += share * (byTurnX * x + byTurnY * y);
    }
    if (sum < 1) break;
    // The added one is a prior of 1 rad, for beams too narrow to show a rotation.
    const normal = new Matrix([
      [sum, 0, armX],
      [0, sum, armY],
      [armX, armY, armXx + armYy + 1],
    ]);
    const [stepX, stepY, stepTurn] = solve(normal, Matrix.columnVector([sumX, sumY, torque])).to1DArray();
    move[MOVE.x] += stepX * sigmaX;
    move[MOVE.y] += stepY * sigmaY;
    move[MOVE.aboutZ] += stepTurn;
    signal = sum;
    backgroundPerMm2 = (inside - sum + 1) / (4 * WINDOW_SIGMAS ** 2 * sigmaX * sigmaY);
    sigmaX = Math.max(minWidthMm[0], sigmaX * Math.sqrt(sumXx / sum));
    sigmaY = Math.max(minWidthMm[1], sigmaY * Math.sqrt(sumYy / sum));
  }
  // The fit is linear, so what it finds is the angle's tangent.
  move[MOVE.aboutZ] = Math.atan(move[MOVE.aboutZ]);
  return { move, pairs: Math.round(signal) };
}

/** Start and length of a range that holds every value, and is at least a millimetre long. */
function rangeOf(valuesMm: Float64Array): Pair {
  const min = valuesMm.reduce((a, b) => Math.min(a, b), Infinity);
  const max = valuesMm.reduce((a, b) => Math.max(a, b), -Infinity);
  return [min - 0.5, max - min + 1];
}

function blockSum(counts: Float64Array, cells: number, x: number, y: number): number {
  const at = y * cells + x;
  return counts[at] + counts[at + 1] + counts[at + cells] + counts[at + cells + 1];
}

function halved(counts: Float64Array, cells: number): Float64Array {
  const half = cells / 2;
  return new Float64Array(half * half).map((_, at) =>
    blockSum(counts, cells, 2 * (at % half), 2 * Math.floor(at / half)),
  );
}
