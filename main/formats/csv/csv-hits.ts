import { statSync } from 'node:fs';
import { sum } from '../../../common/statistics/sum.js';
import { InputError } from '../../../common/text/errors.js';
import type { HitFormat } from '../hit-format.js';
import { simplified } from '../tables/column-names.js';
import { finishTables } from '../tables/finish-tables.js';
import { HitTable } from '../tables/hit-table.js';
import { isText } from '../text-file.js';
import { CsvFile } from './csv-file.js';
import { readCsvHeader } from './csv-header.js';

/** A hit to a row, in any order, in one file or several. */
export const csvHits: HitFormat = {
  name: 'CSV',
  isTable: true,
  checkHeads(paths, options) {
    const [{ plane, names, column, choices, clockProblem }] = paths.map((path) => readCsvHeader(path, options));
    // Without a plane, a lone table of x and y is one of positions rather than of pixels.
    if (plane !== undefined || choices.column || simplified(names[column]) !== 'x') return;
    if (clockProblem) throw clockProblem;
    if (paths.length === 1)
      throw new InputError(paths[0], 'it has no column "plane"', 'Add one, or choose one file for each plane');
  },
  recognises: isText,
  holdsOnePlane: (path, options) => readCsvHeader(path, options).plane === undefined,
  async read(paths, reading) {
    const headers = paths.map((path) => readCsvHeader(path, reading));
    const tables = headers.map((header, index) => new HitTable(paths[index], header, reading));
    const sizesBytes = paths.map((path) => statSync(path).size);
    const totalBytes = sum(sizesBytes);
    let bytesDone = 0;
    for (const [index, header] of headers.entries()) {
      const pause = (bytesRead: number): Promise<void> => reading.pause((bytesDone + bytesRead) / totalBytes);
      await new CsvFile(tables[index], header).read(pause);
      bytesDone += sizesBytes[index];
    }
    finishTables(tables);
  },
};
