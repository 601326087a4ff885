import Papa from 'papaparse';
import { InputError } from '../../../common/errors.js';
import { CORRECTION, SLABS, TICK_NS } from './layout.js';

const COLUMNS = ['horizontal', 'vertical', 'horizontal_ns', 'vertical_ns'];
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
  const { data } = Papa.parse<string[]>(text.replace(/^sep=.\r?\n/, ''), { skipEmptyLines: 'greedy', comments: '#' });
  const header = (data.at(0) ?? []).map((name) => name.trim().toLowerCase());
  const missing = COLUMNS.find((name) => !header.includes(name));
  if (missing) throw new InputError(place, `it has no column "${missing}"`, `Name the columns ${COLUMNS.join(', ')}`);
  data.slice(1).forEach((row, index) => {
    const cells = COLUMNS.map((name) => (row.at(header.indexOf(name)) ?? '').trim());
    const [horizontal, vertical, ...delaysNs] = cells.map((cell) => (cell ? Number(cell.replace(',', '.')) : NaN));
    const isSlab = (slab: number): boolean => Number.isInteger(slab) && slab >= 0 && slab < SLABS;
    if (!isSlab(horizontal) || !isSlab(vertical) || !delaysNs.every((ns) => Math.abs(ns) <= MAX_CORRECTION_NS)) {
      const remedy = `Give two slabs from 0 to ${SLABS - 1}, and two times within ${MAX_CORRECTION_NS} ns`;
      throw new InputError(`${place}, row ${index + 2}`, `"${cells.join(', ')}" is no correction`, remedy);
    }
    const ticks = delaysNs.map((ns) => Math.round(ns / TICK_NS));
    table.set(ticks, CORRECTION.size * (horizontal * SLABS + vertical));
  });
  return table;
}
