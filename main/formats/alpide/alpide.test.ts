import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { sampleData } from '../../test-data.fixture.js';
import { decodeEvent, rawEvent } from '../decoder.fixture.js';
import { damaged, PROPERTY } from '../eudaq/eudaq.fixture.js';
import { EudaqEvent } from '../eudaq/event.js';
import { FieldReader } from '../eudaq/fields.js';
import { alpideDecoder } from './alpide.js';

/** Trigger 7 at tick 2^32 + 8. */
const block = (frame: string) =>
  Buffer.from(`aaaaaaaa 07000000 0800000001000000 ${frame} bbbbbbbb`.replaceAll(' ', ''), 'hex');
const decode = (bytes: Uint8Array, stream = 2) =>
  decodeEvent(alpideDecoder.start(), rawEvent([bytes], { description: 'ALPIDE_plane_13', stream }));
const pixelsOf = (frame: string) => decode(block(frame)).hits.map(([, column, row]) => `${column} ${row}`);

it("gives a pixel with the board's trigger number and time", () => {
  const timeNs = 12.5 * (2 ** 32 + 8);
  expect(decode(block('a077 df 7fff b0 ffff'))).toEqual({
    hits: [[2, 1022, 511, 1, timeNs]],
    trigger: 7,
    spanNs: [timeNs, timeNs],
  });
});

it("numbers a sensor by its producer's EUDAQ_ID, or else by its name", () => {
  expect([5, 0x9e37_79b9].map((stream) => decode(block('a077 c0 4000 b0 ffff'), stream).hits[0][0])).toEqual([5, 13]);
});

it('follows the meander of a double column through a long word', () => {
  expect(pixelsOf('a000 c1 0400 47 b0 ff')).toEqual(['34 0', '35 0', '35 1', '34 1', '34 3']);
});

it('passes over empty frames, idle and busy words, and padding', () => {
  expect(pixelsOf('e012 ffff')).toEqual([]);
  expect(pixelsOf('f1 e012 00')).toEqual([]);
  expect(pixelsOf('ff a0f1 f1 c0 ff 40ff f0 c2 40f0 b1 000000 ffffffff')).toEqual(['0 127', '64 120']);
});

it.for([
  ['a000 b8 ff', 'byte 18: the chip was busy'],
  ['a000 4000', 'byte 18: a pixel comes before any region header'],
  ['a000 c0 90', 'byte 19: 0x90 begins no word'],
  ['a000 c0 00', 'byte 20: the frame has no chip trailer'],
  ['c0 4000 b0', 'byte 16: the frame has no chip header'],
  ['e000 ffff a000 b0 ff', 'byte 18: the frame does not end with its block'],
])('refuses the frame %s', ([frame, problem]) => {
  expect(() => pixelsOf(frame)).toThrow(problem);
});

it('gives the place of damage, or no more pixels than the bytes can hold', () => {
  const property = fc.property(damaged(block('a026 c0 7cf1 c6 635c c8 3fdb 15 de 5380 b0')), ({ bytes }) => {
    const outcome = () => {
      try {
        return `${decode(bytes).hits.length} pixels`;
      } catch (error) {
        return String(error);
      }
    };
    expect(outcome()).toMatch(/^[1-3]?\d pixels|^Error: block 0, byte \d+: /);
  });
  fc.assert(property, PROPERTY);
});

it("finds the 723 hits in 300 triggers of a real run from ALICE's collector", (context) => {
  const reader = new FieldReader(readFileSync(sampleData(context, 'alpide', 'run235120617_240607120646.raw')));
  const events = [];
  while (reader.offset < reader.bytes.length) events.push(...new EudaqEvent(reader).subEvents);
  const decoded = events.map((event) => decodeEvent(alpideDecoder.start(), event));
  expect(decoded.map(({ trigger }) => trigger)).toEqual([...Array(300).keys()]);
  expect(decoded.flatMap(({ hits }) => hits)).toHaveLength(723);
});
