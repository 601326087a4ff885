import { decodeMimosa26Frame, MIMOSA26 } from '../../mimosa26.js';
import { u16At } from '../fields.js';
import { badBlock, blockOf, type Decoder, type DecoderSink } from '../../decoder.js';

const HEADER_BYTES = 8;
/** Frame counter and the length, twice. */
const RECORD_HEAD_BYTES = 8;
const TRAILER_BYTES = 4;
const NEXT_HEADER_BYTES = 4;
const PIVOT = { at: 4, lag: 64, perFrame: 9216, perRow: 16 };

function decodeBlock(block: Uint8Array, id: number, firstRow: number, endRow: number, sink: DecoderSink): void {
  for (let at = HEADER_BYTES, sensor = 0; at < block.length; sensor++) {
    const start = at + RECORD_HEAD_BYTES;
    if (start > block.length) throw badBlock(id, at, `it ends within the record of sensor ${sensor}`);
    // The two lengths come over two links; if they differ, the longer holds the other.
    const end = start + 4 * Math.max(u16At(block, at + 4), u16At(block, at + 6));
    if (end + TRAILER_BYTES > block.length) throw badBlock(id, at + 4, `the frame of sensor ${sensor} is too long`);
    const bad = decodeMimosa26Frame(block, start, end, firstRow, endRow, sensor, sink);
    if (bad >= 0) throw badBlock(id, bad, `sensor ${sensor} has no such pixel`);
    at = end + TRAILER_BYTES + NEXT_HEADER_BYTES;
  }
}

/** Mimosa26 planes behind the NI crate: two frames, of which one turn of the rolling shutter belongs to the trigger. */
export const niDecoder: Decoder = {
  descriptions: ['NiRawDataEvent'],
  ...MIMOSA26,
  start: () => (event, sink) => {
    const [first, second] = [blockOf(event, 0), blockOf(event, 1)];
    if (first.length < HEADER_BYTES) throw badBlock(0, 0, 'it has no header');
    const edgeRow = Math.floor(((u16At(first, PIVOT.at) + PIVOT.lag) % PIVOT.perFrame) / PIVOT.perRow);
    decodeBlock(first, 0, edgeRow, MIMOSA26.rows, sink);
    decodeBlock(second, 1, 0, edgeRow, sink);
  },
};
