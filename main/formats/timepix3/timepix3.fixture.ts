import { encodeEvent } from '../eudaq/event.js';

/** Words as the chip's manual lays them out. Times are in ticks of 25 ns. */
export function pixelWord(column: number, row: number, ticks: number, tot = 1, fine = 15): bigint {
  const address = ((column >> 1) << 9) | ((row >> 2) << 3) | ((column & 1) << 2) | (row & 3);
  const time = BigInt(ticks) % 2n ** 30n;
  const fields = (BigInt(address) << 44n) | ((time & 0x3fffn) << 30n) | (BigInt(tot) << 20n) | (BigInt(fine) << 16n);
  return (0xbn << 60n) | fields | (time >> 14n);
}

export const heartbeat = (ticks: number): bigint[] => [
  (0x44n << 56n) | ((BigInt(ticks) % 2n ** 32n) << 16n),
  (0x45n << 56n) | ((BigInt(ticks) >> 32n) << 16n),
];

export const triggerWord = (number: number, ticks: number, twelfths = 6): bigint =>
  (0x6fn << 56n) | (BigInt(number % 4096) << 44n) | ((BigInt(ticks) % 2n ** 32n) << 12n) | (BigInt(twelfths) << 5n);

export const bytesOf = (words: bigint[]) => Buffer.from(BigUint64Array.from(words).buffer);

export function spidrFile(words: bigint[]) {
  const header = Buffer.alloc(768, 0xdd);
  header.write('SPDR');
  header.writeUInt32LE(header.length, 4);
  return Buffer.concat([header, bytesOf(words)]);
}

export const chunk = (chip: number, words: bigint[]) =>
  bytesOf([(BigInt(8 * words.length) << 48n) | (BigInt(chip) << 32n) | 0x3358_5054n, ...words]);

export const seconds = (count: number) => Math.round(40e6 * count);

/** As EUDAQ's producer sends words: each in a sub-event of its own. */
export function timepix3Bundle(stream: number, words: bigint[]) {
  const description = 'Timepix3RawEvent';
  const subEvents = words.map((word) => encodeEvent({ description, blocks: [bytesOf([word])] }));
  return encodeEvent({ description, stream, subEvents });
}
