import { statSync } from 'node:fs';
import { sum } from '../../../common/statistics/sum.js';
import { InputError } from '../../../common/text/errors.js';
import type { HitFormat } from '../hit-format.js';
import { isText } from '../text-file.js';
import { readCsvHeader, simplified } from './csv-header.js';
import { CsvHitReader } from './csv-hit-reader.js';
import { rowBlocks } from './csv-rows.js';
import { ExactClock } from './exact-clock.js';

/** A hit to a row, in any order, in one file or several. */
export const csvHits: HitFormat = {
  name: 'CSV',
  checkHeads(paths) {
    const [{ plane, names, column }] = paths.map(readCsvHeader);
    // Without a plane, a lone table of x and y is one of positions rather than of pixels.
    if (paths.length > 1 || plane !== undefined || simplified(names[column]) !== 'x') return;
    throw new InputError(paths[0], 'it has no column "plane"', 'Add one, or choose one file for each plane');
  },
  recognises: isText,
  holdsOnePlane: (path) => readCsvHeader(path).plane === undefined,
  async read(paths, reading) {
    const headers = paths.map(readCsvHeader);
    const sizesBytes = paths.map((path) => statSync(path).size);
    const totalBytes = sum(sizesBytes);
    let bytesDone = 0;
    for (const [index, header] of headers.entries()) {
      reading.notes.push(...header.notes);
      const source = reading.openSource(paths[index], header.hasEvents ? 'triggered' : 'triggerless');
      const clock = new ExactClock();
      const reader = new CsvHitReader(paths[index], header, source.hits, clock, reading);
      for (const block of rowBlocks(paths[index], header.delimiter, header.line)) {
        reader.read(block);
        await reading.pause((bytesDone + block.bytesRead) / totalBytes);
      }
      reader.finish();
      source.origin = clock.origin;
      bytesDone += sizesBytes[index];
    }
  },
};
