import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { damaged, PROPERTY } from '../eudaq/eudaq.fixture.js';
import { read, THREE } from './geometry.fixture.js';
import { parseMask } from './masks.js';

function masked(content: string) {
  const notes: string[] = [];
  const lines = content.split('\n').map((text, index) => ({ text, place: `line ${index + 1}` }));
  return { pixels: parseMask(lines, { name: 'a', columns: 4, rows: 3 }, notes), notes };
}

it.each([
  ['c 1\r\nr\t2\r\n# remark\r\np 3 0\r\nP 1,1', [1, 3, 5, 8, 9, 10, 11]],
  ['p 0 0 p 1 0 p\n2\n0', [0, 1, 2]],
  ['p 1.0 +2.0', [9]],
  ['', []],
])('reads the mask %j without a note', (content, pixels) => {
  expect(masked(content)).toEqual({ pixels, notes: [] });
});

it.each([
  ['c 3\nc 4\nr 3\np -1 0', [3, 7, 11], /^line 2: "c 4" is outside the 4 x 3 pixels of a.*2 more/],
  ['Usage: mask.py file\np 1 1 250', [5], /^line 1: "Usage: mask.py file" is passed over.*1 more/],
  ['p 1\np 2 2\np 3', [10], /^line 1: "p 1" is passed over.*1 more/],
  ['p 1.5 2\nr 0', [0, 1, 2, 3], /^line 1: "p 1.5 2" is passed over[^(]*$/],
  ['# p 1 1', [], /comment, though Corryvreckan would mask/],
])('reads the mask %j with one note', (content, pixels, note) => {
  expect(masked(content)).toEqual({ pixels, notes: [expect.stringMatching(note)] });
});

it('keeps what comes before the damage in a mask, and stays within the matrix', () => {
  const whole = 'p 0 0\np 1 0\np 2 0\np 3 0\nc 1\nr 2\n';
  const check = ({ bytes, from }: { bytes: Buffer; from: number }) => {
    const { pixels, notes } = masked(bytes.toString('latin1'));
    expect(pixels).toEqual(expect.arrayContaining([0, 1, 2, 3].slice(0, Math.floor(from / 6))));
    expect(Math.max(...pixels)).toBeLessThan(12);
    expect(notes.length).toBeLessThanOrEqual(3);
  };
  fc.assert(fc.property(damaged(Buffer.from(whole)), check), PROPERTY);
});

describe('finding a mask', () => {
  const naming = (path: string) => `${THREE}mask_file = "${path}"`;
  const FAR = '/home/shifter/masks/run7/m.txt';
  const [RIGHT, WRONG] = ['p 1 0', 'p 2 0'];

  it('takes the file that is named, without a note', () => {
    const { geometry, notes } = read(naming('m #1.txt'), { 'geo/m #1.txt': RIGHT, 'geo/old/m #1.txt': WRONG });
    expect([geometry.planes[2].maskedPixels, notes]).toEqual([[1], []]);
  });

  it.each<[string, string, Record<string, string>]>([
    ['below the geometry', FAR, { 'geo/a/b/m.txt': RIGHT }],
    ['by the longest tail', FAR, { 'masks/run7/m.txt': RIGHT, 'geo/run7/m.txt': WRONG, 'geo/m.txt': WRONG }],
    ['from Windows', 'C:\\beam\\masks\\m.txt', { 'masks/m.txt': RIGHT, 'geo/m.txt': WRONG }],
    ['after the geometry has moved', '../../masks/m.txt', { 'masks/m.txt': RIGHT }],
    ['among equal copies', FAR, { 'geo/a/m.txt': RIGHT, 'geo/b/m.txt': RIGHT }],
  ])('finds it %s, and says where', (_, path, files) => {
    const { geometry, notes } = read(naming(path), files);
    expect(geometry.planes[2].maskedPixels).toEqual([1]);
    expect(notes).toEqual([expect.stringContaining(Object.keys(files)[0])]);
  });

  it('names the candidates if they differ, and lets a folder settle it', () => {
    const files = { 'geo/a/m.txt': WRONG, 'geo/b/m.txt': RIGHT };
    expect(() => read(naming(FAR), files)).toThrow(/line 13.*2 files could be.*a\/m.txt.*b\/m.txt.*--mask-dir/);
    expect(read(naming(FAR), files, { maskDir: 'geo/b' }).geometry.planes[2].maskedPixels).toEqual([1]);
    expect(read(naming('a/m.txt'), files, { maskDir: 'geo/b' }).geometry.planes[2].maskedPixels).toEqual([1]);
    expect(() => read(naming(FAR), files, { maskDir: 'gone' })).toThrow(/--mask-dir: there is no folder/);
  });

  it("does not take another campaign's file of that name, and goes on without masks if told to", () => {
    const files = { 'last-year/m.txt': WRONG };
    expect(() => read(naming(FAR), files)).toThrow(/line 13.*no file \/home.*--mask-dir.*--no-masks/);
    const { geometry, notes } = read(naming(FAR), files, { noMasks: true });
    expect([geometry.planes[2].maskedPixels, notes]).toEqual([[], ['geo/g.conf, [c]: the mask file is not read.']]);
  });
});
