import fc from 'fast-check';
import { expect, it } from 'vitest';
import { decodeEvent, rawEvent } from '../../decoder.fixture.js';
import type { RawEvent } from '../../decoder.js';
import { dataHeader, dataRecord, SERVICE_RECORD } from '../../fei4/fei4.fixture.js';
import { planesBySensor } from '../../sensor-planes.js';
import { FLAG } from '../event.js';
import { damaged, PROPERTY, sixPlanes } from '../eudaq.fixture.js';
import { usbpixDecoders } from './usbpix.js';

const [, fei4b, gen3] = usbpixDecoders;
const bytesOf = (words: number[]) => new Uint8Array(Uint32Array.from(words).buffer);
const headers = (count: number) => Array.from({ length: count }, (_, crossing) => dataHeader(crossing));
/** Of trigger 0x1000203. */
const block = (...records: number[]) => bytesOf([...headers(7), ...records, ...headers(9), 0xf8_0001, 0x00_0203]);
const decode = (blocks: Uint8Array[], fields?: Partial<RawEvent>) =>
  decodeEvent(fei4b.start(), rawEvent(blocks, fields));

it('gives each block its sensor, from 10, and leaves out small pulses', () => {
  expect(decode([block(dataRecord(80, 335, 0, 13), SERVICE_RECORD), block(dataRecord(1, 1, 14, 2))])).toEqual({
    hits: [
      [10, 79, 334, 1],
      [10, 79, 335, 14],
      [11, 0, 1, 3],
    ],
    trigger: 0x100_0203,
  });
});

it("follows the tag SWAP_XY, and the header's trigger number where there is one", () => {
  const fields = { flags: FLAG.trigger, tags: () => new Map([['SWAP_XY', '1']]) };
  expect(decode([block(dataRecord(2, 300, 5))], fields)).toEqual({ hits: [[10, 299, 1, 6]] });
});

it('refuses an event that lacks a bunch crossing', () => {
  expect(() => decode([bytesOf([...headers(15), 0, 0])])).toThrow('block 0, byte 60: it has 15 data headers, not 16');
});

it("finds the planes by Corryvreckan's names, or else in order", () => {
  const words = [0x8000_0007, dataHeader(0) | (1 << 24), dataRecord(3, 4, 5) | (1 << 24)];
  const event = rawEvent([bytesOf(words)], { tags: () => new Map([['board', '201']]) });
  const { hits, trigger } = decodeEvent(gen3.start(), event);
  const named = sixPlanes(80, 336, (index) => `USBPIX_GEN3_BOARD_201_${19 + index}`);
  expect([planesBySensor(named, gen3).get(hits[0][0]), hits[0].slice(1), trigger]).toEqual([2, [2, 3, 6], 7]);
  expect(planesBySensor(sixPlanes(80, 336), fei4b).get(11)).toBe(1);
});

it.for([fei4b, gen3])('$chip: a damaged block gives real pixels, or its place', (decoder) => {
  const property = fc.property(damaged(block(dataRecord(80, 336, 1), dataRecord(1, 1, 2, 3))), ({ bytes }) => {
    const outcome = () => {
      try {
        const { hits } = decodeEvent(decoder.start(), rawEvent([bytes]));
        return String(hits.every(([, column, row]) => column >= 0 && column < 80 && row >= 0 && row < 336));
      } catch (error) {
        return String(error);
      }
    };
    expect(outcome()).toMatch(/^true|^Error: block 0, byte \d+: /);
  });
  fc.assert(property, PROPERTY);
});
