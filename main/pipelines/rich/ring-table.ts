import { type EventTable, realColumns } from '../event-table.js';
import { eventCount } from './building/event-reader.js';
import { detailedResults } from './results.js';

/** An event is named by its place in the data, counted from 0. */
export const ringTable: EventTable = {
  title: 'Rings',
  columns: () => [
    { name: 'event_index', type: '<q' },
    ...realColumns('x_mm', 'y_mm', 'radius_mm'),
    { name: 'hits', type: '<H' },
    { name: 'accepted', type: '<B' },
  ],
  createReader(_pipeline, add) {
    let index = 0;
    return (input, results) => {
      for (const { rings, conditions } of detailedResults(results, eventCount(input))) {
        for (const ring of rings)
          add([index, ring.xMm, ring.yMm, ring.radiusMm, ring.hits, Number(conditions.accepted)]);
        index++;
      }
    };
  },
};
