import type { VeloResult } from '../../../common/velo/velo.js';
import { eventColumn, type EventTable, realColumns } from '../event-table.js';
import { veloResults } from './results.js';

const readerOf =
  (rowsOf: (result: VeloResult) => number[][]): EventTable['createReader'] =>
  (_pipeline, add) =>
  (input, results) => {
    for (const result of veloResults(input, results)) for (const row of rowsOf(result)) add([result.id, ...row]);
  };

/** A track's position is at z = 0, and its vertex is a place in its event's vertices, counted from 0. */
export const VELO_TABLES: Record<string, EventTable> = {
  tracks: {
    title: 'Tracks',
    countedBy: 'tracks',
    columns: () => [
      eventColumn,
      { name: 'hits', type: '<H' },
      { name: 'backward', type: '<B' },
      ...realColumns('x_mm', 'y_mm', 'slope_x', 'slope_y', 'vertex', 'ip_mm'),
    ],
    createReader: readerOf(({ tracks }) =>
      tracks.map(({ hits, isBackward, xMm, yMm, slopeX, slopeY, vertex, impactParameterMm }) => [
        ...[hits.length, Number(isBackward), xMm, yMm, slopeX, slopeY],
        ...[vertex ?? NaN, impactParameterMm ?? NaN],
      ]),
    ),
  },
  vertices: {
    title: 'Primary vertices',
    columns: () => [eventColumn, ...realColumns('x_mm', 'y_mm', 'z_mm'), { name: 'tracks', type: '<H' }],
    createReader: readerOf(({ vertices }) => vertices.map(({ xMm, yMm, zMm, tracks }) => [xMm, yMm, zMm, tracks])),
  },
};
