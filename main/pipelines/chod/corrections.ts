import { BadCell } from '../../formats/tables/bad-cell.js';
import { CsvTable } from '../../formats/na62/csv-table.js';
import { CORRECTION, SLABS, TICK_NS } from './layout.js';

const COLUMNS = {
  horizontal: { name: 'horizontal', spellings: ['horizontal'] },
  vertical: { name: 'vertical', spellings: ['vertical'] },
  horizontalNs: { name: 'horizontal_ns', spellings: ['horizontalns'] },
  verticalNs: { name: 'vertical_ns', spellings: ['verticalns'] },
};
const MAX_CORRECTION_NS = 1000;

/** Light runs along a slab to the photomultiplier at the end next to crossing slab 0. In ticks. */
export function correctionsFromGeometry(slabWidthMm: number, lightSpeedMmPerNs: number): Int32Array {
  const delayTicks = (crossed: number): number =>
    Math.round(((crossed + 0.5) * slabWidthMm) / lightSpeedMmPerNs / TICK_NS);
  const table = new Int32Array(CORRECTION.size * SLABS * SLABS);
  for (let crossing = 0; crossing < SLABS * SLABS; crossing++) {
    table[CORRECTION.size * crossing + CORRECTION.horizontal] = delayTicks(crossing % SLABS);
    table[CORRECTION.size * crossing + CORRECTION.vertical] = delayTicks(Math.floor(crossing / SLABS));
  }
  return table;
}

/** Puts the measured corrections of a CSV in the place of those in `table`. */
export function readCorrections(text: string, place: string, table: Int32Array): Int32Array {
  const csv = new CsvTable(place, COLUMNS, text);
  const slabOf = (role: 'horizontal' | 'vertical'): number => {
    const slab = Number(csv.digits(role));
    if (Number.isInteger(slab) && slab >= 0 && slab < SLABS) return slab;
    throw new BadCell('is no slab', `Give one from 0 to ${SLABS - 1}`);
  };
  const ticksOf = (role: 'horizontalNs' | 'verticalNs'): number => {
    const delayNs = Number(csv.digits(role));
    if (Math.abs(delayNs) <= MAX_CORRECTION_NS) return Math.round(delayNs / TICK_NS);
    throw new BadCell(`is beyond ${MAX_CORRECTION_NS} ns`, 'Check its unit');
  };
  csv.forEachRow(() => {
    const at = CORRECTION.size * (slabOf('horizontal') * SLABS + slabOf('vertical'));
    table[at + CORRECTION.horizontal] = ticksOf('horizontalNs');
    table[at + CORRECTION.vertical] = ticksOf('verticalNs');
  });
  return table;
}
