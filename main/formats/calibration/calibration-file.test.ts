import fc from 'fast-check';
import { expect, it } from 'vitest';
import { coefficientsOf } from '../../../common/geometry/calibration.js';
import { InputError } from '../../../common/text/errors.js';
import { damaged, PROPERTY } from '../eudaq/eudaq.fixture.js';
import { calibrationChoiceOf } from './calibration-choice.js';
import { formatCalibration, formatCoefficients, parseCalibration } from './calibration-file.js';
import { parseCoefficients } from './coefficients.js';

const MATRIX = { name: 'dut', columns: 2, rows: 2 };
const TABLE = 'column,row,gain,offset\n0,0,60.5,800\n1,0,61,810\n0,1,62,820\n1,1,63,830\n';
const VALUES = [800, 60.5, 0, 0, 810, 61, 0, 0, 820, 62, 0, 0, 830, 63, 0, 0];

function read(text: string, path = 'cal.csv', matrix = MATRIX) {
  const notes: string[] = [];
  const calibration = parseCalibration(text, path, matrix, notes);
  return { calibration, values: [...coefficientsOf(calibration)], notes };
}

it.for([
  ['plainly', TABLE],
  ['by a German spreadsheet', `sep=;\nToT scan\n\n${TABLE.replaceAll(',', ';').replace('.', ',')};;;\n`],
  ['by NumPy', `# ${TABLE.replaceAll(',', ' ').replace('60.5', '6.050000e+01').replaceAll('\n1 ', '\n1.0e+00 ')}`],
  ['with units', TABLE.replace('column,row,gain,offset', '"Col","Row","Gain [e/ToT]","Offset (e-)"')],
  ["as a line's fit", TABLE.replace('gain,offset', 'Slope,Intercept')],
  ['in another order', 'offset\trow\tgain\tcolumn\n830\t1\t63\t1\n820\t1\t62\t0\n810\t0\t61\t1\n800\t0\t60.5\t0'],
])('reads a table that is saved %s', ([, text]) => {
  expect(read(text)).toMatchObject({ values: VALUES, notes: [] });
});

it('gives the medians to pixels that are missing or whose fit failed, and says so', () => {
  const matrix = { ...MATRIX, columns: 4 };
  const failed = '2,0,nan,nan,1\n3,0,,,\n2,1,0,0,0\n3,1,#DIV/0!,5,1\n';
  const { values, notes } = read(
    `column,row,gain,offset,chi2\n0,0,1,30,1\n1,0,2,20,1\n0,1,9,10,1\n${failed}`,
    'c',
    matrix,
  );
  for (const pixel of [2, 3, 5, 6, 7]) expect(values.slice(4 * pixel, 4 * pixel + 2)).toEqual([20, 2]);
  expect(values.slice(16, 18)).toEqual([10, 9]);
  expect(notes).toEqual([
    'c, line 1: "chi2" is passed over.',
    expect.stringContaining('lacks 1 pixel and has no usable fit for 4 pixels'),
  ]);
});

it.for([
  ['0,0,60,800\n', /no header/],
  ['column,row,factor\n0,0,1\n', /line 1.*no calibration/],
  ['column,row,gain,gain\n0,0,1,2\n', /two columns are named gain/],
  ['column,row,a (ADC/mV),b,c,t\n0,0,1,2,3,4\n', /"a \(ADC\/mV\)" is not for electrons/],
  [`${TABLE}2,0,1,1\n`, /line 6.*outside the 2 x 2 pixels/],
  [`${TABLE}1,0,1,1\n`, /line 6.*listed twice/],
  [TABLE.replace('62', '6x'), /line 4.*gain "6x" is not a number/],
  [TABLE.replace('60.5', '60,5'), /line 2.*5 cells/],
  [TABLE.slice(0, -5), /line 5.*3 cells/],
  ['column,row,gain\n0,0,nan\n', /no pixel has usable/],
] as const)('refuses %j', ([text, problem]) => {
  expect(() => read(text)).toThrow(problem);
});

it('refuses a table for more than a million pixels before reading it', () => {
  expect(() => read(TABLE, 'c', { name: 'big', columns: 2048, rows: 513 })).toThrow(/more than the 1048576 pixels/);
});

it("reads Corryvreckan's Timepix3 calibration in millivolts, by the order of its lines", () => {
  const lines = Array.from({ length: 65_536 }, (_, at) => `0 0 ${at === 259 ? 0.5 : 0.25} 20 300 15 1.1`);
  const matrix = { name: 'W5', columns: 256, rows: 256 };
  const { values, notes } = read(`col row a b c t chi2\n${lines.join('\n')}`, 'W5_cal_tot.txt', matrix);
  const [a, b, c, t] = values.slice(4 * 259);
  // 200 mV on 3 fF are 3745 electrons.
  expect(a * 3744.9 + b - c / (3744.9 - t)).toBeCloseTo(0.5 * 200 + 20 - 300 / (200 - 15), 2);
  expect(notes).toEqual([expect.stringContaining('18.72 e per mV'), expect.stringContaining('65535 lines name')]);
  expect(() => read(lines.slice(1).join('\n'), 'W5_cal_tot.txt', matrix)).toThrow(/65535 lines of numbers/);
});

it('writes any table so that it reads back the same', () => {
  const float = (min: number) => fc.float({ min, max: 2 ** 30, noNaN: true });
  const pixels = fc.array(fc.tuple(float(2 ** -30), float(-100), fc.constantFrom(0, 1.5)), {
    minLength: 2,
    maxLength: 4,
  });
  fc.assert(
    fc.property(pixels, fc.constantFrom('gain,offset,cubic,x', 'a,b,c,t'), (rows, names) => {
      const lines = rows.map((values, at) => [at % 2, at >> 1, ...values, 7].join());
      const { calibration } = read(`column,row,${names}\n${lines.join('\n')}`);
      const again = calibration.table
        ? read(formatCalibration(calibration, MATRIX)).calibration
        : parseCoefficients(formatCoefficients(calibration), '');
      expect(again).toEqual(calibration);
    }),
    PROPERTY,
  );
});

it('gives finite coefficients or a clear refusal for a damaged table', () => {
  fc.assert(
    fc.property(damaged(Buffer.from(TABLE)), ({ bytes }) => {
      let outcome: unknown;
      try {
        outcome = read(bytes.toString()).values.every(Number.isFinite);
      } catch (error) {
        outcome = error instanceof InputError || error;
      }
      expect(outcome).toBe(true);
    }),
    PROPERTY,
  );
});

it('tells planes, files and coefficients apart in a flag', () => {
  const typed = ['a=c.csv', '/x/thr=5/c.csv', 'a=1,b=2,c=3,t=4', 'c=gain=3', 'dut:gain=3', 'dut=none', 'dut=2024.csv'];
  expect(typed.map(calibrationChoiceOf)).toEqual([
    { plane: 'a', path: 'c.csv' },
    { path: '/x/thr=5/c.csv' },
    { coefficients: 'a=1,b=2,c=3,t=4' },
    { plane: 'c', coefficients: 'gain=3' },
    { plane: 'dut', coefficients: 'gain=3' },
    { plane: 'dut' },
    { plane: 'dut', path: '2024.csv' },
  ]);
});

it("reads a chip's coefficients, and refuses those that make no calibration", () => {
  expect(parseCoefficients('Gain = 12.5, offset=-3e2', '')).toEqual({
    model: 'polynomial',
    coefficients: [-300, 12.5, 0, 0],
  });
  expect(() => parseCoefficients('offset=3', '')).toThrow(/no calibration with only/);
  expect(() => parseCoefficients('gain=3,ofset=1', '')).toThrow(/"ofset" does not belong/);
  expect(() => parseCoefficients('gain=0', '')).toThrow(/rises with the ToT/);
  expect(() => parseCoefficients('gain=1,gain=2', '')).toThrow(/twice/);
});
