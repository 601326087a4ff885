import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { InputError } from '../../../common/text/errors.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { readEventFile } from './json-event.js';
import { decodePixelEvent, encodePixelEvent, packetProblem, PIXEL_PACKET, STRIP_PACKET } from './packet.js';
import { pitchAt, radialStripAt, radiusOf, StripFan } from './strip-geometry.js';

const EVENT = {
  module_prefix_sum: [0, 1, 1, 2, 2, ...new Array(48).fill(3)],
  x: [1, -2, 3],
  y: [4, 5, 6],
  z: [-10, 15, 40],
};
const COLUMNS = ['hits', 'pid', 'p', 'pt', 'eta', 'isLong', 'hasVelo', 'fromBeautyDecay', 'fromStrangeDecay'];
const withTruth = (row) => JSON.stringify({ ...EVENT, montecarlo: { description: COLUMNS, particles: [row] } });
const changed = (part) => JSON.stringify({ ...EVENT, ...part });

function read(content) {
  const path = join(scratchFolder(), 'event.json');
  writeFileSync(path, content);
  return readEventFile(path, 0x0102);
}

test('a packet has the documented bytes', () => {
  const bytes = Buffer.from(encodePixelEvent(read(changed({})).event));
  expect(bytes.toString('hex', 0, 14)).toBe('5650583102010000010001000200');
  expect([bytes.length, bytes.readInt16LE(112), bytes.readInt16LE(116), bytes.readInt16LE(118)]).toEqual([
    132, 500, -400, -1000,
  ]);
  expect(decodePixelEvent(new Uint8Array(bytes)).zMm).toEqual(EVENT.z);
});

test('a damaged packet is told from a sound one', () => {
  const packet = encodePixelEvent(read(changed({})).event);
  expect(packetProblem(PIXEL_PACKET, packet)).toBeUndefined();
  expect(packetProblem(PIXEL_PACKET, packet.subarray(0, 128))).toMatch(/3 hits take 132/);
  expect(packetProblem(PIXEL_PACKET, packet.subarray(0, 9))).toMatch(/header/);
  expect(packetProblem(PIXEL_PACKET, packet.with(8, 9))).toMatch(/falls at byte 10/);
  expect(packetProblem(STRIP_PACKET, Uint8Array.from([...packet, ...packet]))).toMatch(/VRP1/);
});

test('files read the same with a byte-order mark, in UTF-16 and indented', () => {
  const text = JSON.stringify(EVENT, null, 2).replaceAll('\n', '\r\n');
  for (const content of [`\ufeff${text}`, Buffer.from(`\ufeff${text}`, 'utf16le')])
    expect(read(content)).toEqual(read(changed({})));
});

test.each([
  ['', /empty/],
  [changed({}).slice(0, 50), /not valid JSON/],
  ['[1]', /not one VELO event/],
  [changed({ y: undefined }), /"y": missing/],
  [changed({ x: [1, null, 3] }), /x\[1\]: not a finite number/],
  [changed({ x: [1, 2] }), /2, 3 and 3 entries/],
  [changed({ x: [1, 2, 3000] }), /x\[2\]: 3000 is outside/],
  [changed({ z: [40, 15, -10] }), /z\[1\].*order of z/],
  [changed({ module_prefix_sum: [0, 3] }), /2 entries, not 53/],
  [changed({ module_prefix_sum: EVENT.module_prefix_sum.with(2, 0) }), /sum\[2\]: 0 is less/],
  [changed({ module_prefix_sum: EVENT.module_prefix_sum.with(52, 4) }), /4, but there are 3 hits/],
])('a broken file is refused with its place (%#)', (content, message) => {
  expect(() => read(content)).toThrow(InputError);
  expect(() => read(content)).toThrow(message);
});

test('truth is read by the names of its columns, and bad truth costs only the validation', () => {
  const row = [[0, 1, 2], -211, 6000, 300, 3.5, 1, 1, 0, 1];
  expect(read(withTruth(row)).truth.particles).toMatchObject([
    { hits: [0, 1, 2], pdgCode: -211, momentumMeV: 6000, isLong: true, isFromBeauty: false, isFromStrange: true },
  ]);
  const { event, truth, truthProblem } = read(withTruth(row.with(0, [0, 3])));
  expect([event.xMm, truth]).toEqual([EVENT.x, undefined]);
  expect(truthProblem).toMatch(/particles\[0\].*below 3/);
});

test('the strips have the published radii, pitches and stereo angles', () => {
  expect(radiusOf(511)).toBeCloseTo(41.96, 2);
  expect(pitchAt(radiusOf(511))).toBeCloseTo(0.1016, 4);
  expect(radialStripAt(radiusOf(200))).toBeCloseTo(200, 9);
  const stereoDeg = (module, radiusMm) => {
    const turnRad = new StripFan().aim(module, radiusMm + 0.001).zeroRad - new StripFan().aim(module, radiusMm).zeroRad;
    return (Math.atan((radiusMm * turnRad) / 0.001) * 180) / Math.PI;
  };
  expect([8.17, 17.24, 17.26, 42].map((radiusMm) => stereoDeg(0, radiusMm))).toEqual(
    [20, 9.3, -10.35, -4.2].map((deg) => expect.closeTo(deg, 1)),
  );
  expect(stereoDeg(2, 8.17)).toBeCloseTo(-20, 1);
});
