import type { HitFormat } from '../hit-format.js';
import { type Board, readBoards } from './board-reader.js';
import { inSeries, seriesOf, SERVAL_ENDING } from './series.js';
import { beginsWith, CHUNK_MAGIC, tpx3Words } from './word-files.js';
import { type Readout, TIMEPIX3 } from './words.js';

/** In real files, the pixels of a cluster have the same time in all double columns without any correction. */
const SERVAL: Readout = { hasColumnPhases: false, hasTimedFrames: false };
/** Every chip of a board sends words within so many bytes. */
const SURVEY_BYTES = 2 ** 20;

const deviceOf = (path: string): string => seriesOf(path, SERVAL_ENDING).key;

function chipsOf(path: string): number[] {
  const chips = new Set<number>();
  for (const { chip, offset } of tpx3Words(path, [])) {
    if (offset >= SURVEY_BYTES) break;
    chips.add(chip);
  }
  return [...chips].sort((a, b) => a - b);
}

/** The raw files of Serval and SoPhy, with all chips of one board. */
export const tpx3Hits: HitFormat = {
  name: 'Timepix3 .tpx3',
  sensor: TIMEPIX3,
  recognises: (head) => beginsWith(head, CHUNK_MAGIC),
  deviceOf,
  // Every board's first chip is number 0, so beside other devices' files that number says nothing.
  holdsOnePlane: (path, _, { planes, paths }) =>
    planes.geometry !== undefined &&
    paths.some((other) => deviceOf(other) !== deviceOf(path)) &&
    chipsOf(path).length <= 1,
  read(paths, reading) {
    const { planes } = reading;
    const boards = inSeries(paths, SERVAL_ENDING, deviceOf).map((files): Board => {
      const chips = chipsOf(files[0]);
      const lonePlane = planes.givenTo(files[0]);
      const ofSensor = (chip: number): number => planes.ofSensor(TIMEPIX3, chip);
      // Without a geometry, this makes the planes in the order of their chips.
      for (const chip of chips) ofSensor(chip);
      const planeOf = (chip: number): number =>
        lonePlane === undefined ? ofSensor(chip) : chip === chips[0] ? lonePlane : -1;
      return { paths: files, wordsOf: tpx3Words, readout: SERVAL, keepsEarlyHits: true, planeOf };
    });
    return readBoards(boards, reading);
  },
};
