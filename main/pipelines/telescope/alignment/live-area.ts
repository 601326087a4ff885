import type { Pair } from '../../../../common/geometry/geometry.js';
import type { ModelLayer } from '../model.js';

/** Silence means "switched off" only beside lines this busy: a beam's tail fades, it does not stop dead. */
const MIN_NEIGHBOUR_HITS = 20;
const NEIGHBOUR_LINES = 3;
/** A narrow beam fades within a line or two, but shows it by rising steeply from there. */
const MAX_RISE = 4;

/**
 * Chips often run with their outer columns or rows switched off. Tracks through those say nothing about the sensor,
 * so this returns a region of interest that keeps the usual edge margin from them; undefined if all lines are live.
 * Dead lines further in stay in the efficiency.
 */
export function findLiveArea(layer: ModelLayer, hits: Uint32Array): { roi: Pair[]; description: string } | undefined {
  const { columns, rows, pitchMm } = layer.plane;
  const projections = [new Float64Array(columns), new Float64Array(rows)];
  const [byColumn, byRow] = projections;
  for (let row = 0; row < rows; row++) {
    let sum = 0;
    for (let column = 0; column < columns; column++) {
      byColumn[column] += hits[row * columns + column];
      sum += hits[row * columns + column];
    }
    byRow[row] = sum;
  }
  const silent = projections.map((lines) => [silentLines(lines), silentLines(lines.toReversed())]);
  if (silent.flat().every((lines) => lines === 0)) return undefined;

  const [[left, right], [bottom, top]] = silent.map(([low, high], axis) => {
    const margin = Math.round(layer.edgeMm[axis] / pitchMm[axis]);
    return [(low && low + margin) - 0.5, projections[axis].length - (high && high + margin) - 0.5];
  });
  const live = silent.map(([low, high], axis) => `${low} to ${projections[axis].length - 1 - high}`);
  return {
    roi: [
      [left, bottom],
      [right, bottom],
      [right, top],
      [left, top],
    ],
    description: `columns ${live[0]} and rows ${live[1]}`,
  };
}

function silentLines(lines: Float64Array): number {
  const first = lines.findIndex((count) => count > 0);
  const neighbours = lines.subarray(first, first + NEIGHBOUR_LINES);
  const isLevel = neighbours.every((count) => count >= MIN_NEIGHBOUR_HITS && count <= MAX_RISE * lines[first]);
  return first > 0 && isLevel ? first : 0;
}
