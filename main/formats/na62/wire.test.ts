import { expect, test } from 'vitest';
import { readMgpFile, startsWithMgp } from './mgp-file.js';
import { encodeMgp, MGP_FORMAT } from './mgp.js';
import { MtpWriter, readMtp } from './mtp.js';

const bytesOf = (...words) => new Uint8Array(Uint32Array.from(words).buffer);

// Worked out by hand from the layouts in the two codecs' headers.
const PLAIN = bytesOf(0x1c000000, 0x02020020, 100, 3, 0x0006_0005, 0x0000_07ff, 104, 0x0123_0000);
const FINE_TIME = bytesOf(0x1c010000, 0x01010018, 100, 2, 0x0200_0011, 0x0201_00ff);

test('MGP packets match their layout', () => {
  const fragments = [
    { timestamp: 100, channels: [5, 6, 2047] },
    { timestamp: 104, channels: [], levelZero: 0x123 },
  ];
  expect(encodeMgp(fragments, 2)).toEqual(PLAIN);
  expect(readMgpFile(Buffer.concat([PLAIN, FINE_TIME]), 'f')).toEqual([
    { timestamp: 100, level0: 0, channels: [5, 6, 2047, 512, 513] },
    { timestamp: 104, level0: 0x123, channels: [] },
  ]);
});

test('a file merges boards that follow one another, across a new spill', () => {
  const spills = (board, format) =>
    [9e7, 50].map((timestamp) => encodeMgp([{ timestamp, channels: [board] }], board, format));
  const file = Buffer.concat([...spills(0, MGP_FORMAT.plain), ...spills(1, MGP_FORMAT.fineTime)]);
  expect(readMgpFile(file, 'f').map(({ timestamp, channels }) => [timestamp, channels])).toEqual([
    [9e7, [0, 1]],
    [50, [0, 1]],
  ]);
});

test('events of one packet stay apart, even in the same tick', () => {
  const twins = (board) =>
    encodeMgp(
      [1, 2].map((channel) => ({ timestamp: 7, channels: [board + channel] })),
      board,
    );
  expect(readMgpFile(Buffer.concat([twins(0), twins(10)]), 'f').map(({ channels }) => channels)).toEqual([
    [1, 11],
    [2, 12],
  ]);
});

test('a corrupt timestamp that parts one board from the others is noted', () => {
  const packet = (board, times) =>
    encodeMgp(
      times.map((timestamp) => ({ timestamp, channels: [] })),
      board,
    );
  const notes = [];
  readMgpFile(Buffer.concat([packet(0, [1, 2, 3]), packet(1, [1, 2 ** 30, 3])]), 'f', notes);
  expect(notes).toEqual([expect.stringContaining('board 0: 0, board 1: 1')]);
});

test('a file cut anywhere in a packet names that packet', () => {
  for (let length = 1; length < FINE_TIME.length; length++) {
    const file = Buffer.concat([PLAIN, FINE_TIME.subarray(0, length)]);
    expect(() => readMgpFile(file, 'run.mgp')).toThrow('run.mgp, byte 32: this MGP packet is faulty');
  }
  expect([PLAIN, Buffer.from('event,x_mm,y_mm\n')].map(startsWithMgp)).toEqual([true, false]);
});

test('MTP packets match their layout, and hold at most 255 primitives', () => {
  const writer = new MtpWriter({ timestampStrideWords: 1, acceptedShift: 4, detailShift: 0, detailMask: 15 });
  const sent = [];
  const send = (bytes, length) => sent.push(bytes.slice(0, length));
  const add = (timestamps, decisions, lateBits = 0) => {
    const events = { timestamps: Uint32Array.from(timestamps), decisions: Uint32Array.from(decisions), lateBits };
    writer.add({ ...events, count: timestamps.length, timestampsAt: 0, decisionsAt: 0 }, send);
  };
  add([0x1234_5678, 0x1234_56ff], [0x13, 0x20]);
  add([0x1234_5700], [0x11], 0x2000);
  writer.flush(send);
  expect(sent).toEqual([bytesOf(0x1c123456, 0x0003001c, 0x123456, 0xc003_7800, 0x8000_ff00, 0x123457, 0xa001_0000)]);

  for (const [ticks, primitives] of [
    [0, [255, 255, 90]],
    [300, [128, 128, 128, 128, 88]],
    [128, [170, 170, 170, 90]],
  ]) {
    const timestamps = Array.from({ length: 600 }, (_, event) => (2 ** 32 - 2 ** 16 + ticks * event) >>> 0);
    sent.length = 0;
    for (const first of [0, 200, 400]) add(timestamps.slice(first, first + 200), Array(200).fill(0));
    writer.flush(send);
    const read = [];
    for (const datagram of sent) readMtp(datagram, (timestamp) => read.push(timestamp));
    expect([read, sent.map((datagram) => datagram[6])]).toEqual([timestamps, primitives]);
    expect(new Set(sent.slice(0, -1).map(({ length }) => length))).toEqual(new Set([1032]));
  }
});
