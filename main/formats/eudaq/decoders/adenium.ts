import { badBlock, blockOf, type Decoder } from '../../decoder.js';

const HIT_BYTES = 3;
const LONG_COUNT = 0x80;

/** The ALPIDE planes of DESY's Adenium telescope. */
export const adeniumDecoder: Decoder = {
  descriptions: ['AdeniumRawDataEvent'],
  chip: 'Adenium',
  columns: 1024,
  rows: 512,
  start: () => (event, sink) => {
    const block = blockOf(event, 0);
    for (let at = 0; at < block.length;) {
      const start = at;
      const sensor = block[at++];
      let count = block[at++];
      if (count & LONG_COUNT) count = ((count ^ LONG_COUNT) << 8) | block[at++];
      const end = at + HIT_BYTES * count;
      if (at > block.length || end > block.length) throw badBlock(0, start, `it ends within plane ${sensor}`);
      for (; at < end; at += HIT_BYTES) {
        const pixel = (block[at] << 14) + (block[at + 1] << 7) + block[at + 2];
        sink.hit(sensor, pixel >>> 9, pixel & 511);
      }
    }
  },
};
