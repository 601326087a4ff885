import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratchFolder } from '../../test-data.fixture.js';
import { readChannelMap } from './channel-map.js';
import { encodeMgp } from './mgp.js';
import { openRichFile } from './open-rich-file.js';

function open(contents: string | Uint8Array) {
  const path = join(scratchFolder(), 'data');
  writeFileSync(path, contents);
  const { format, events, notes } = openRichFile(path);
  return { format, events: [...events], notes };
}

describe('a CSV of hits', () => {
  const CLEAN = [
    { id: 7, positionsMm: [1.5, -20, 300.25, 0] },
    { id: 3, positionsMm: [-4.125, 8] },
  ];

  test.each([
    ['plain', 'event,x_mm,y_mm\n7,1.5,-20\n7,300.25,0\n3,-4.125,8\n'],
    ['German Excel', '\ufeffsep=;\r\nEvent;X (mm);Y (mm)\r\n7;1,5;-20\r\n7;300,25;0\r\n;;\r\n3;-4,125;8'],
    ['NumPy', '# event x y\n7.0e+00 1.5e+00 -2.0e+01\n7.0e+00 3.0025e+02 0.0e+00\n3.0e+00 -4.125e+00 8.0e+00\n'],
    ['pandas, under a title', 'Hits of event 7, x and y\n,y_mm,x_mm,event\n0,-20,1.5,7\n1,0,300.25,7\n2,8,-4.125,3\n'],
    ['two joined files', 'event,x_mm,y_mm\n7,1.5,-20\n7,300.25,0\nevent,x_mm,y_mm\n3,-4.125,8\n'],
    ['a row of units', 'event\tx\ty\n\tmm\tcm\n7\t1.5\t-2\n7\t300.25\t0\n3\t-4.125\t0.8\n'],
    ['UTF-16', Buffer.from('\ufeffevent,x_mm,y_cm\n7,1.5,-2\n7,300.25,0\n3,-4.125,0.8\n', 'utf16le')],
  ])('reads as saved by: %s', (_, contents) => {
    expect(open(contents)).toMatchObject({ format: 'csv', events: CLEAN });
  });

  test('gathers scattered rows, keeps empty events and every digit of an event number', () => {
    const { events, notes } = open('event,x_mm,y_mm\n9,1,2\n18446744073709551615,5,6\n4,,\n9,3,4\n');
    expect(events).toEqual([
      { id: 4, positionsMm: [] },
      { id: 9, positionsMm: [1, 2, 3, 4] },
      { id: 18446744073709551615n, positionsMm: [5, 6] },
    ]);
    expect(notes).toEqual([expect.stringContaining('line 5: event 9 returns')]);
  });

  test.each([
    ['', /the file is empty/],
    ['1,2,3\n', /line 1: there is no header/],
    ['event,x_mm,z_mm\n1,2,3\n', /line 1: .* lacks "y_mm"/],
    ['event,x_mm,y_mm\n', /no hit/],
    ['event,x_mm,y_mm\n1,2,3\n1,abc,3\n', /line 3: x_mm "abc" is not a number/],
    ['event,x_mm,y_mm\n1,2,\n', /line 2: y_mm "" is empty/],
    ['event,x_mm,y_mm\n1,2,3\n1,2', /line 3: .* has 2 cells/],
    ['event,x_mm,y_mm\n1,2,5,3,5\n', /line 2: .* has 5 cells/],
    ['event,x_mm,y_mm\n1.5,2,3\n', /line 2: event "1.5" is not a whole number/],
    ['event,x_mm,y_mm\n1,1e30,3\n', /line 2: x_mm "1e30" is more than 100 m/],
    ['event,x_mm,y_mm\n,cm,cm\n1,2,3\n', /line 2: the unit "cm" contradicts/],
  ])('refuses %j', (contents, message) => {
    expect(() => open(contents)).toThrow(message);
  });
});

describe('binary files', () => {
  // Timestamp, pattern, hits, marker, hits per board, labels; then channels 0, 513 and 2000, and padding.
  const EVENT = Buffer.from(
    '78563412' + '02' + '03' + 'ffff' + '01010001' + '00000200' + '00000102d007' + '00'.repeat(10),
    'hex',
  );
  const EMPTY = Buffer.from('01000000' + '0200ffff' + '00'.repeat(8), 'hex');

  test('M2EGP goes by the count, so channel 0 is a hit', () => {
    expect(open(Buffer.concat([EMPTY, EVENT]))).toMatchObject({
      format: 'm2egp',
      events: [
        { timestamp: 1, channels: [] },
        { timestamp: 0x12345678, channels: [0, 513, 2000], storedRings: 2 },
      ],
    });
  });

  test('a damaged M2EGP file names the byte', () => {
    expect(() => open(Buffer.concat([EVENT, EVENT.subarray(0, 20)]))).toThrow(/byte 32: M2EGP event 1 is cut short/);
    expect(() => open(Buffer.concat([EVENT, Buffer.alloc(32)]))).toThrow(/byte 32: .* lacks the marker/);
    expect(() => open(Buffer.from(EVENT).fill(2, 5, 6))).toThrow(/has 2 hits, but its boards have 3/);
  });

  test('MGP is told from its contents, and anything else is refused', () => {
    const packets = [0, 1].map((board) => encodeMgp([{ timestamp: 5, channels: [512 * board + 1] }], board));
    expect(open(Buffer.concat(packets))).toMatchObject({ format: 'mgp', events: [{ channels: [1, 513] }] });
    expect(() => open(Buffer.from([0, 0, 9, 9, 1, 2, 3, 4, 5]))).toThrow(/neither an M2EGP event nor/);
  });
});

test('a channel map names flanges by number or name, and no channel twice', () => {
  const map = (rows: string) => readChannelMap('map.csv', `ro_channel,geo_id,flange,x_mm,y_mm\n${rows}`);
  expect(map('5,77,0,9,15.59\n1030,78,Salève,-18,0\n')).toEqual([
    { channel: 5, flange: 0, xMm: 9, yMm: 15.59 },
    { channel: 1030, flange: 1, xMm: -18, yMm: 0 },
  ]);
  expect(() => map('5,1,0,0,0\n5,2,0,9,9\n')).toThrow(/line 3: ro_channel "5" is also on line 2/);
  expect(() => map('2048,1,0,0,0\n')).toThrow(/is no channel/);
  expect(() => map('5,1,2,0,0\n')).toThrow(/flange "2" is no flange/);
});
