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

/**
 * For a row of the DUT, the first and last column through which a particle along z crosses the witness well inside its
 * live area. That is the matrix, or the box around its `roi`.
 */
function coverage(dut: Layer, witness: Layer, toleranceMm: number): (row: number) => Pair {
  const { plane, jacobian } = witness;
  const { rotation: r, positionMm } = dut;
  const marginMm = toleranceMm / 2 + DIVERGENCE_RAD * Math.abs(witness.positionMm[2] - positionMm[2]);
  const seenAt = (column: number, row: number, axis: number): number => {
    const localX = (column - (dut.plane.columns - 1) / 2) * dut.plane.pitchMm[0];
    const localY = (row - (dut.plane.rows - 1) / 2) * dut.plane.pitchMm[1];
    const x = positionMm[0] + r[0] * localX + r[1] * localY - witness.positionMm[0];
    const y = positionMm[1] + r[3] * localX + r[4] * localY - witness.positionMm[1];
    return jacobian[2 * axis] * x + jacobian[2 * axis + 1] * y;
  };
  const limitsMm = [plane.columns, plane.rows].map((pixels, axis) => {
    const corners = plane.roi?.length ? plane.roi.map((corner) => corner[axis]) : [0, pixels];
    const [low, high] = [Math.max(0, Math.min(...corners)), Math.min(pixels, Math.max(...corners))];
    return [(low - pixels / 2) * plane.pitchMm[axis] + marginMm, (high - pixels / 2) * plane.pitchMm[axis] - marginMm];
  });
  return (row) => {
    const spans = limitsMm.map(([lowMm, highMm], axis) => {
      const startMm = seenAt(0, row, axis);
      // A step of zero gives infinite ends, which hold the whole row or none of it.
      const stepMm = seenAt(1, row, axis) - startMm;
      const ends = [(lowMm - startMm) / stepMm, (highMm - startMm) / stepMm];
      return stepMm < 0 ? ends.reverse() : ends;
    });
    return [Math.max(spans[0][0], spans[1][0]), Math.min(spans[0][1], spans[1][1])];
  };
}

/** Adds the pixels from `first` up to `end` that `leftOut` lacks, and returns their number. */
function addUnless(map: PixelMap, leftOut: PixelMap, first: number, end: number): number {
  let added = 0;
  for (let pixel = first; pixel < end; pixel++) {
    if (hasPixel(leftOut, pixel)) continue;
    addPixel(map, pixel);
    added++;
  }
  return added;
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

  const coverages = witnesses.map((witness) => coverage(dut, layers[witness], Math.min(...tolerancesMm)));
  const watched = emptyMap(dut.plane);
  let [pixels, left, bottom, right, top] = [0, columns, rows, 0, 0];
  for (let row = 0; row < rows; row++) {
    const spans = coverages.map((covered) => covered(row));
    const first = Math.ceil(Math.max(0, ...spans.map(([from]) => from)));
    const last = Math.floor(Math.min(columns - 1, ...spans.map(([, to]) => to)));
    if (!(first <= last)) continue;
    pixels += addUnless(watched, dut.unprobed, row * columns + first, row * columns + last + 1);
    [left, right] = [Math.min(left, first), Math.max(right, last + 1)];
    [bottom, top] = [Math.min(bottom, row), row + 1];
  }
  const span: Pair = [Math.max(1, right - left), Math.max(1, top - bottom)];
  return { witnesses, tolerancesMm, watched, pixels, corner: [left, bottom], span };
}
