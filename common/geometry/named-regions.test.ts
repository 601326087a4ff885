import fc from 'fast-check';
import { expect, it } from 'vitest';
import { InputError } from '../text/errors.js';
import { regionText, withRegion } from './named-regions.js';
import { columnsInside } from './region.js';

const DUT = { name: 'dut', columns: 40, rows: 32, isDut: true };
const region = (text: string) => withRegion([], 'part', text, DUT, 'here')[0];

it('holds the first and the last column and row of a rectangle', () => {
  const { corners } = region('3-19, 8..9');
  expect([7, 8, 9, 10].map((row) => columnsInside(corners, row))).toEqual([[], [[3, 20]], [[3, 20]], []]);
  expect(regionText(region('*,5'), DUT)).toBe('0-39,5-5');
});

it.for([
  ['0-40,*', /has the columns 0 to 39, and not 40/],
  ['*,9-3', /the rows 9-3 hold no pixel/],
  ['0:20,0:10', /is no region/],
  ['[[0,0],[5,5]]', /is no region/],
  ['[[50,0],[60,0],[60,9]]', /holds none of the 40 x 32 pixels/],
] as const)('refuses %s', ([text, problem]) => {
  expect(() => region(text)).toThrow(problem);
});

it('refuses a repeated or unfit name, a ninth region and a plane that is no DUT', () => {
  const part = region('*,*');
  expect(() => withRegion([part], 'Part', '*,*', DUT, '')).toThrow(/two regions named Part/);
  expect(() => withRegion([], 'a.b', '*,*', DUT, '')).toThrow(/cannot name a region/);
  expect(() => withRegion(new Array<typeof part>(8).fill(part), 'more', '*,*', DUT, '')).toThrow(/at most 8/);
  expect(() => withRegion([], 'part', '*,*', { ...DUT, isDut: false }, '')).toThrow(/is no DUT/);
});

it('writes any region that it has read as text that gives the same again', () => {
  const edited = fc
    .tuple(fc.constantFrom('3-19,8-31', '*,7', '[[0,0],[20.5,0],[-3,20]]'), fc.nat(24), fc.nat(2))
    .chain(([text, at, cut]) =>
      fc.stringMatching(/^[\d,*[\]. -]{0,2}$/).map((put) => text.slice(0, at) + put + text.slice(at + cut)),
    );
  fc.assert(
    fc.property(edited, (text) => {
      let read;
      try {
        read = region(text);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
        return;
      }
      expect(region(regionText(read, DUT))).toEqual(read);
    }),
    { seed: 7, numRuns: 300 },
  );
});
