// Where fake hits can be told from particles. A track is too strict a sign of a particle: with planes of 99 %, one
// particle in twenty has none, which is far more than a good sensor's noise. Two of three planes are enough here.
import type { Pair } from '../../../../common/geometry/geometry.js';
import type { Layer } from '../layers.js';
import { addPixel, emptyMap, hasPixel, type PixelMap } from '../pixel-maps.js';
import type { TrackModel } from '../track-model.js';

export const WITNESSES = 3;
const TOLERANCE_SIGMAS = 5;
/** Particles this steep must still cross the witnesses. */
const DIVERGENCE_RAD = 0.005;

export interface MappedLayer extends Layer {
  /** Null if it is the whole matrix. */
  roi: PixelMap | null;
  unprobed: PixelMap;
}

export interface Watch {
  /** The tracking layers nearest to the DUT. */
  witnesses: number[];
  /** By how much a line through clusters of witness w and the next may miss the DUT's cluster. */
  tolerancesMm: number[];
  /** The probed pixels whose particles cross all witnesses. */
  watched: PixelMap;
  pixels: number;
  /** Around the watched pixels: the first column and row, and the number of each. */
  corner: Pair;
  span: Pair;
}

/** Whether a particle along z through this pixel of the DUT crosses the witness well inside its live area. */
function coverage(dut: Layer, witness: MappedLayer, toleranceMm: number): (column: number, row: number) => boolean {
  const { plane, jacobian, roi } = witness;
  const { rotation: r, positionMm } = dut;
  const marginMm = toleranceMm / 2 + DIVERGENCE_RAD * Math.abs(witness.positionMm[2] - positionMm[2]);
  const [marginX, marginY] = plane.pitchMm.map((pitchMm) => Math.ceil(marginMm / pitchMm));
  const isLive = (column: number, row: number): boolean =>
    column >= 0 &&
    column < plane.columns &&
    row >= 0 &&
    row < plane.rows &&
    (!roi || hasPixel(roi, row * plane.columns + column));
  return (dutColumn, dutRow) => {
    const localX = (dutColumn - (dut.plane.columns - 1) / 2) * dut.plane.pitchMm[0];
    const localY = (dutRow - (dut.plane.rows - 1) / 2) * dut.plane.pitchMm[1];
    const x = positionMm[0] + r[0] * localX + r[1] * localY - witness.positionMm[0];
    const y = positionMm[1] + r[3] * localX + r[4] * localY - witness.positionMm[1];
    const column = Math.floor((jacobian[0] * x + jacobian[1] * y) / plane.pitchMm[0] + plane.columns / 2);
    const row = Math.floor((jacobian[2] * x + jacobian[3] * y) / plane.pitchMm[1] + plane.rows / 2);
    return isLive(column - marginX, row - marginY) && isLive(column + marginX, row + marginY);
  };
}

export function watchOf(layers: MappedLayer[], layer: number, brokenLines: TrackModel): Watch {
  const dut = layers[layer];
  const { columns, rows, pitchMm } = dut.plane;
  const distanceMm = (other: number): number => Math.abs(layers[other].positionMm[2] - dut.positionMm[2]);
  const witnesses = [...layers.keys()]
    .filter((other) => !layers[other].plane.isDut)
    .sort((a, b) => distanceMm(a) - distanceMm(b))
    .slice(0, WITNESSES);
  const tolerancesMm = witnesses.map((witness, at) => {
    const { covariance } = brokenLines.fit((1 << witness) | (1 << witnesses[(at + 1) % WITNESSES]));
    const along = (axis: number): number =>
      2 * pitchMm[axis] +
      TOLERANCE_SIGMAS * Math.sqrt(covariance.get(2 * layer + axis, 2 * layer + axis) + dut.sigmaMm[axis] ** 2);
    return Math.max(along(0), along(1));
  });

  const [first, second, third] = witnesses.map((witness) => coverage(dut, layers[witness], Math.min(...tolerancesMm)));
  const watched = emptyMap(dut.plane);
  let [pixels, left, bottom, right, top] = [0, columns, rows, 0, 0];
  for (let row = 0, pixel = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++, pixel++) {
      if (hasPixel(dut.unprobed, pixel) || !first(column, row) || !second(column, row) || !third(column, row)) continue;
      addPixel(watched, pixel);
      pixels++;
      left = Math.min(left, column);
      right = Math.max(right, column + 1);
      bottom = Math.min(bottom, row);
      top = row + 1;
    }
  }
  const span: Pair = [Math.max(1, right - left), Math.max(1, top - bottom)];
  return { witnesses, tolerancesMm, watched, pixels, corner: [left, bottom], span };
}
