import { FieldWriter } from '../../formats/eudaq/fields.js';
import { MIMOSA26 } from '../../formats/mimosa26.js';

const [HEADER, TRAILER] = [0x5551_5555, 0xaa51_aa50];
const MAX_RUN = 4;
const MAX_RUNS_PER_ROW = 9;

/** The payload words for pixels given as row * columns + column, padded to whole 32-bit words. */
export function mimosa26Words(pixels: readonly number[]): number[] {
  const words: number[] = [];
  let [rowAt, last] = [-1, -2];
  for (const pixel of [...new Set(pixels)].sort((a, b) => a - b)) {
    const [row, column] = [Math.floor(pixel / MIMOSA26.columns), pixel % MIMOSA26.columns];
    const isSameRow = rowAt >= 0 && words[rowAt] >>> 4 === row;
    if (isSameRow && pixel === last + 1 && (words[words.length - 1] & 3) < MAX_RUN - 1) words[words.length - 1]++;
    else if (isSameRow && (words[rowAt] & 0xf) === MAX_RUNS_PER_ROW) continue;
    else {
      if (!isSameRow) rowAt = words.push(row << 4) - 1;
      words[rowAt]++;
      words.push(column << 2);
    }
    last = pixel;
  }
  return words.length % 2 === 0 ? words : [...words, 0];
}

/** The two frames of an NI event that hold these pixels of each sensor, with the shutter at `pivot`. */
export function niBlocks(pixelsBySensor: readonly number[][], trigger: number, pivot: number): Uint8Array[] {
  const edge = Math.floor(((pivot + 64) % 9216) / 16) * MIMOSA26.columns;
  return [0, 1].map((frame) => {
    const writer = new FieldWriter();
    pixelsBySensor.forEach((pixels, sensor) => {
      const words = mimosa26Words(pixels.filter((pixel) => pixel >= edge === (frame === 0)));
      writer.u32(HEADER, ...(sensor === 0 ? [pivot | ((trigger & 0x7fff) << 16)] : []));
      writer.u32(2 * trigger + frame, (words.length / 2) * 0x1_0001);
      writer.raw(new Uint8Array(Uint16Array.from(words).buffer)).u32(TRAILER);
    });
    return writer.finish();
  });
}
