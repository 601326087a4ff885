import { statSync } from 'node:fs';
import { sum } from '../../../common/statistics/sum.js';
import { InputError } from '../../../common/text/errors.js';
import { checkOneFilePerPlane, type HitFormat } from '../hit-format.js';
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
  async read(paths, reading) {
    const headers = paths.map(readCsvHeader);
    const { hasEvents } = headers[0];
    for (const [index, header] of headers.entries()) {
      const place = `${paths[index]}, line ${header.line}`;
      if (header.hasEvents !== hasEvents) {
        const problem = `this file has ${hasEvents ? 'no ' : ''}event numbers, unlike ${paths[0]}`;
        throw new InputError(place, problem, 'Give all files an event column, or all only time_ns');
      }
      if (header.plane === undefined) {
        checkOneFilePerPlane(place, 'there is no column "plane"', paths.length, reading.geometry);
      }
      reading.notes.push(...header.notes);
    }

    const sizesBytes = paths.map((path) => statSync(path).size);
    const totalBytes = sum(sizesBytes);
    const clock = new ExactClock();
    let bytesDone = 0;
    for (const [index, header] of headers.entries()) {
      const reader = new CsvHitReader(paths[index], header, index, clock, reading);
      for (const block of rowBlocks(paths[index], header.delimiter, header.line)) {
        reader.read(block);
        await reading.pause((bytesDone + block.bytesRead) / totalBytes);
      }
      reader.finish();
      bytesDone += sizesBytes[index];
    }

    if (clock.origin !== 0n) {
      // Counting from the earliest hit makes the result the same for any order of rows.
      reading.hits.timeOrigin = Math.floor(reading.hits.earliestTime);
      const origin = clock.origin + BigInt(reading.hits.timeOrigin);
      reading.notes.push(
        hasEvents ? `Events are counted from number ${origin}.` : `Times are counted from ${origin} ns.`,
      );
    }
    return hasEvents ? 'triggered' : 'triggerless';
  },
};
