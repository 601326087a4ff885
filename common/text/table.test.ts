import fc from 'fast-check';
import Papa from 'papaparse';
import { expect, it } from 'vitest';
import { csvCell, tableText } from './table.js';

const cellsOf = (csv: string, delimiter = ','): string[][] =>
  Papa.parse<string[]>(csv.slice(0, -1), { delimiter, newline: '\n' }).data;

it.each(['=1+1', '+1', '-1+2', '@SUM(A1)', '\t=1', ' =1', '=HYPERLINK("x","y")'])('keeps %j from running', (text) => {
  expect(cellsOf(tableText({ columns: ['a'], rows: [[text]] }, 'csv'))[1][0]).toMatch(/^'/);
});

it('starts no formula where a spreadsheet splits at semicolons', () => {
  const csv = tableText({ columns: ['a', 'b'], rows: [[1, 'noisy;=1+1']] }, 'csv');
  expect(cellsOf(csv, ';')[1][1]).toMatch(/^'=/);
});

it('leaves negative numbers as numbers, and what is unknown empty', () => {
  expect([-1.5, NaN, null, 0].map(csvCell)).toEqual(['-1.5', '', '', '0']);
});

it('reads back any text, but for the apostrophes; JSON is exact', () => {
  const text = fc.string({ unit: fc.constantFrom(...'a ,;"\n\t=-µ') });
  fc.assert(
    fc.property(text, text, (a, b) => {
      const table = { columns: ['a', 'b'], rows: [[a, b]] };
      expect(cellsOf(tableText(table, 'csv').replaceAll("'", ''))[1]).toEqual([a, b]);
      expect(JSON.parse(tableText(table, 'json'))).toEqual([{ a, b }]);
    }),
    { seed: 1 },
  );
});
