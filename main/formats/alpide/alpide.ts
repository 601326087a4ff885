import { badBlock, blockOf, type Decoder, type DecoderSink, MAX_EUDAQ_ID } from '../decoder.js';

/** The readout board puts a mark, its trigger count and its clock before the chip's frame, and another mark behind. */
const BOARD = { header: 0xaaaa_aaaa, trailer: 0xbbbb_bbbb, headerBytes: 16, trailerBytes: 4, tickNs: 12.5 };
/** The first bytes of the chip's words, in ascending order. Each kind reaches up to the next. */
const WORD = { short: 0x40, unused: 0x80, header: 0xa0, trailer: 0xb0, region: 0xc0, empty: 0xe0, busyOff: 0xf0 };
const BUSY_ON = 0xf1;
const IDLE = 0xff;
/** In a trailer: the chip had no free buffer for this trigger. */
const BUSY_VIOLATION = 0x08;

/** Idle bytes and changes of the busy state may stand between any two words. */
function skipFillers(block: Uint8Array, from: number, end: number): number {
  let at = from;
  while (at < end && (block[at] === IDLE || block[at] === BUSY_ON || block[at] === WORD.busyOff)) at++;
  return at;
}

/** Reads the words behind a chip header. Returns where the chip trailer ends. */
function decodeRegions(
  block: Uint8Array,
  start: number,
  end: number,
  sensor: number,
  timeNs: number,
  sink: DecoderSink,
): number {
  let region = -1;
  for (let at = skipFillers(block, start, end); at < end; at = skipFillers(block, at, end)) {
    const first = block[at];
    if (first < WORD.unused) {
      if (region < 0) throw badBlock(0, at, 'a pixel comes before any region header');
      const isLong = first < WORD.short;
      // A long word adds a map of the seven addresses that follow its own.
      let pixels = isLong ? (block[at + 2] << 1) | 1 : 1;
      for (let address = (region << 14) | ((first & 0x3f) << 8) | block[at + 1]; pixels > 0; pixels >>= 1, address++) {
        // Addresses run down a double column in a meander.
        const column = ((address >> 10) << 1) | ((address ^ (address >> 1)) & 1);
        if (pixels & 1) sink.hit(sensor, column, (address >> 1) & 0x1ff, 1, timeNs);
      }
      at += isLong ? 3 : 2;
    } else if ((first & 0xe0) === WORD.region) {
      region = block[at++] & 0x1f;
    } else if ((first & 0xf0) === WORD.trailer) {
      if (first & BUSY_VIOLATION && region < 0) throw badBlock(0, at, 'the chip was busy, and missed this trigger');
      return at + 1;
    } else {
      throw badBlock(0, at, `0x${first.toString(16)} begins no word of an ALPIDE frame`);
    }
  }
  throw badBlock(0, end, 'the frame has no chip trailer');
}

/** ALPIDE planes on ALICE's readout boards, each with a producer of its own. */
export const alpideDecoder: Decoder = {
  descriptions: Array.from({ length: 20 }, (_, plane) => `ALPIDE_plane_${plane}`),
  chip: 'ALPIDE',
  columns: 1024,
  rows: 512,
  start: () => (event, sink) => {
    const block = blockOf(event, 0);
    const view = new DataView(block.buffer, block.byteOffset, block.length);
    const end = block.length - BOARD.trailerBytes;
    if (end <= BOARD.headerBytes || view.getUint32(0) !== BOARD.header) throw badBlock(0, 0, 'it has no event header');
    if (view.getUint32(end) !== BOARD.trailer) throw badBlock(0, end, 'it has no event trailer');
    const sensor = event.stream <= MAX_EUDAQ_ID ? event.stream : Number(event.description.split('_').at(-1));
    const timeNs = BOARD.tickNs * (view.getUint32(8, true) + 2 ** 32 * view.getUint32(12, true));
    sink.triggerNumber(view.getUint32(4, true));
    // The event's header has this time in ticks.
    sink.timeSpan(timeNs, timeNs);

    const start = skipFillers(block, BOARD.headerBytes, end);
    const kind = block[start] & 0xf0;
    if (kind !== WORD.header && kind !== WORD.empty) throw badBlock(0, start, 'the frame has no chip header');
    // Both kinds have a second byte, the bunch counter.
    const frameEnd = kind === WORD.empty ? start + 2 : decodeRegions(block, start + 2, end, sensor, timeNs, sink);
    // The board fills its last 32-bit word, with bytes of any value.
    const rest = skipFillers(block, 4 * Math.ceil(frameEnd / 4), end);
    if (rest !== end) throw badBlock(0, frameEnd, 'the frame does not end with its block');
  },
};
