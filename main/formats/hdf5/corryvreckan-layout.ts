import type { Convention } from '../binary-tables/binary-table.js';

/**
 * The layout of Corryvreckan's EventLoaderHDF5, if a table's fields are those. Corryvreckan reads a missing field as 0,
 * so converters leave some out. SiLab's tables, whose pixels count from 1, have an `event_number`.
 */
export function corryvreckanConvention(fields: string[]): Convention | undefined {
  const has = (name: string): boolean => fields.includes(name);
  const marks = ['raw', 'timestamp', 'trigger_number'].filter(has).length;
  const isMarked = has('event_number') ? marks === 3 && !has('frame') : marks >= 2;
  if (!has('column') || !has('row') || !isMarked) return undefined;
  const clocks = [has('trigger_number') ? 'event=trigger_number' : [], has('timestamp') ? 'time=timestamp:ns' : []];
  return {
    pixels: 'column=column:from0,row=row:from0',
    clocks: clocks.flat().join(),
    charges: ['charge', 'raw'].filter(has),
  };
}
