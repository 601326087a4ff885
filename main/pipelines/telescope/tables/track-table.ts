import { type EventTable, realColumns, timeColumn } from '../../event-table.js';
import type { TelescopePipeline } from '../pipeline.js';
import { readTracks } from '../results.js';

export const trackTable: EventTable = {
  title: 'Tracks',
  countedBy: 'tracks',
  columns({ geometry, timing }) {
    const names = geometry!.planes.map(({ name }) => name.replaceAll('/', '_'));
    const clusters = names.flatMap((name) => [`${name}_x_mm`, `${name}_y_mm`]);
    return [timeColumn(timing), ...realColumns('chi2', 'x_mm', 'y_mm', 'slope_x', 'slope_y', ...clusters)];
  },
  createReader: (pipeline, add) => (input, results) => {
    for (const track of readTracks((pipeline as TelescopePipeline).model, input, results)) {
      const { time, chi2, positionMm, slope, clustersMm } = track;
      add([time, chi2, ...positionMm, ...slope, ...clustersMm.flatMap((cluster) => cluster ?? [NaN, NaN])]);
    }
  },
};
