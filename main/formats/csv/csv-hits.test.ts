import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { InputError } from '../../../common/text/errors.js';
import { planesNamed, readHits, scratchFiles } from '../hit-files.fixture.js';

const geometry = planesNamed('front', 'middle', 'rückseite');
const read = (...contents: (string | Buffer)[]) => readHits(scratchFiles(...contents), geometry);
const timesOf = async (...contents: string[]) => (await read(...contents)).hits.map(({ time }) => time);

const HEADER = 'plane,column,row,charge,time_ns\n';
const CLEAN = `${HEADER}rückseite,1999,99,2.5,1250.5\nfront,0,7,12,-3\n`;
const EXPECTED = [
  { plane: 0, column: 0, row: 7, charge: 12, time: -3 },
  { plane: 2, column: 1999, row: 99, charge: 2.5, time: 1250.5 },
];

describe('the same hits', () => {
  it.each<[string, string | Buffer]>([
    ['clean', CLEAN],
    ['with a BOM and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
    ['with CR', CLEAN.replaceAll('\n', '\r')],
    ['in UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le')],
    ['in big-endian UTF-16 without a BOM', Buffer.from(CLEAN, 'utf16le').swap16()],
    ['in Windows-1252', Buffer.from(CLEAN, 'latin1')],
    ['with decimal commas', `sep=;\n${CLEAN.replaceAll(',', ';').replaceAll('.', ',')}`],
    ['with thousands separators', 'plane;column;row;charge;time_ns\n2;1.999;99;2,5;1.250,5\n0;0;7;12;-3\n'],
    [
      'with another delimiter in a comment header',
      CLEAN.replaceAll(',', '\t').replace(/.*/, '# plane; column; row; charge; time_ns'),
    ],
    ['with tabs', CLEAN.replaceAll(',', '\t')],
    ['aligned with blanks', CLEAN.replaceAll(',', '   ')],
    ['quoted and padded', CLEAN.replace(/[^,\n]+/g, ' "$&" ')],
    ['below titles', `Hits by column row and event\n"Run 7, DESY\n\n${CLEAN}`],
    ['among comments and blank rows', CLEAN.replaceAll('\n', '\n# so, "it goes\n,,,,\n\n')],
    ['above a row of units', CLEAN.replace('\n', '\n,px,px,e,ns\n')],
    ['as NumPy writes them', '# plane column row charge time_ns\n2.0e+00 1.999e+03 99.0 2.5 1.2505e+03\n0 0 7 12 -3\n'],
    [
      'under other names',
      ',Time (µs),ToT,Row,Col,Detector,Note\n0,1.2505,2.5,99,1999,2,"a\nb"\n1,-0.003,12,7,0,FRONT,\n',
    ],
    ['in files joined end to end', CLEAN.replace('front', `\ufeff${HEADER}front`)],
    ['without the last line break', CLEAN.trimEnd()],
  ])('are read %s', async (_, content) => {
    expect(await read(content)).toMatchObject({ timing: 'triggerless', hits: EXPECTED });
  });
});

describe('clocks', () => {
  it('prefers events to times, and says so', async () => {
    const result = await read('time_ns,event,plane,column,row\n500,4,0,1,1\n');
    expect(result).toMatchObject({ timing: 'triggered', hits: [{ time: 4, charge: 1 }] });
    expect(result.notes).toContain('grouped by event');
  });

  it('keeps every digit of Unix times', async () => {
    const { hits, notes } = await read(`${HEADER}0,0,0,1,1700000001000000001.25\n0,0,0,1,1.700000000999999999e18\n`);
    expect(hits.map(({ time }) => time)).toEqual([0, 2.25]);
    expect(notes).toContain('from 1700000000999999999 ns');
  });

  it('keeps the distances between huge event numbers, across files', async () => {
    const steps = fc.array(fc.nat(2 ** 31 - 1), { minLength: 1, maxLength: 5 });
    const property = fc.asyncProperty(fc.bigInt(10n ** 14n, 2n ** 64n), steps, async (origin, offsets) => {
      const files = [...offsets, 0].map((offset) => `plane,column,row,event\n0,0,0,${origin + BigInt(offset)}\n`);
      expect(await timesOf(...files)).toEqual([0, ...offsets].sort((a, b) => a - b));
    });
    await fc.assert(property, { seed: 3, numRuns: 20 });
  });
});

it('takes files without a plane column in the order of the geometry', async () => {
  const { hits, notes } = await read('column,row,event\n1,1,9\n', 'column,row,event\n', 'row;column;event\n3;2;8\n');
  expect(hits).toMatchObject([
    { plane: 2, column: 2, row: 3, time: 8 },
    { plane: 0, time: 9 },
  ]);
  expect(notes).toContain('no hits for middle');
});

it('takes a number as a name where all planes are named by numbers, and refuses it where it could be either', async () => {
  const paths = scratchFiles(`${HEADER}1,0,0,1,0\n`);
  expect((await readHits(paths, planesNamed('1', '2', '3'))).hits[0].plane).toBe(0);
  await expect(readHits(paths, planesNamed('1', 'dut', '3'))).rejects.toThrow('could mean [1] or [dut]');
});

it('makes weights of missing and negative charges, and counts them', async () => {
  const { hits, notes } = await read(`${HEADER}0,0,0,,1\n0,0,0,NaN,2\n0,0,0,-4,3\n`);
  expect(hits.map(({ charge }) => charge)).toEqual([1, 1, 0]);
  expect(notes).toMatch(/weight 1 \(2 of them\).*weight 0 \(1 of them\)/s);
});

describe('bad input', () => {
  const ordered = Array.from({ length: 30 }, (_, index) => `0,0,0,1,${1000 + index}\n`).join('');
  const multiLine = `plane,column,row,event,note\r\n${'0,1,1,1,"a\r\nb"\r\n'.repeat(9000)}`;

  it.each([
    ['a truncated line', `${CLEAN}front,3`, /0.csv, line 4: "front,3" has 2 of the header's 5 cells.*truncated/],
    ['a truncated last cell', `${HEADER}${ordered}0,0,0,1,10`, /line 32: the file seems truncated/],
    ['an open quote', `${CLEAN}"front,3,1,1,1\n0,0,0,1,1\n`, /line 4: a quoted cell is not closed/],
    ['a pixel outside the matrix', `${CLEAN}\n# x\n1,2000,5,1,0\n`, /line 6: column 2000, row 5 is outside.*middle/],
    ['a misspelt plane', `${HEADER}midle,1,1,1,1\n`, /line 2: plane "midle".*Did you mean middle/],
    ['a plane counted from 1', `${HEADER}3,1,1,1,1\n`, /index from 0 to 2/],
    ["a spreadsheet's error", `${HEADER}#N/A,1,1,1,1\n`, /line 2: plane "#N\/A"/],
    ['a fractional pixel', `${HEADER}0,1.5,1,1,1\n`, /column "1.5" is not a whole number/],
    ['a hexadecimal number', `${HEADER}0,0x10,1,1,1\n`, /column "0x10" is not a number/],
    ['unquoted decimal commas', `${HEADER}0,1,1,2,5,100\n`, /has 6 of the header's 5 cells/],
    ['an ambiguous number', 'plane;column;row;time_ns\n0;1;1;1.234\n', /could be 1.234 or 1234/],
    ['mixed decimal marks', 'plane;column;row;time_ns\n0;1;1;1,5\n0;1;1;2.5\n', /line 3.*decimal mark/],
    ['times that a spreadsheet rounded', `${HEADER}0,1,1,1,1.70001E+18\n`, /lost its last digits/],
    ['times from two clocks', `${HEADER}0,1,1,1,5\n0,1,1,1,1700000000000000000\n`, /line 3.*same clock/],
    ['a negative event', 'plane,column,row,event\n0,1,1,-1\n', /event "-1" is not a whole number/],
    ['a time without a unit', 'plane,column,row,time\n0,1,1,1\n', /Give "time" its unit/],
    ['units against the header', `${HEADER},,,,us\n0,1,1,1,1\n`, /line 2: the units.*contradict/],
    ['a misspelt column', 'plane,colum,row,event\n0,1,1,1\n', /lacks "column". Is "colum" meant/],
    ['a doubled column', 'plane,column,row,row,event\n0,1,1,1,1\n', /could each be the row/],
    ['a later header in another order', `${CLEAN}# plane,row,column,charge,time_ns\n`, /line 4: .*another order/],
    ['no plane column', 'column,row,event\n1,1,1\n', /needs 3 files and got 1/],
    ['no header', '0,1,1,1\n', /no header/],
    ['no hits', HEADER, /no hits/],
    ['a bad line below many quoted line breaks', `${multiLine}0,1,x,1,\r\n`, /line 18002: row "x"/],
  ])('%s is named', async (_, content, message) => {
    const reading = read(content);
    await expect(reading).rejects.toThrow(InputError);
    await expect(reading).rejects.toThrow(message);
  });

  it('refuses to merge events with times', async () => {
    await expect(read(CLEAN, 'plane,column,row,event\n0,1,1,1\n')).rejects.toThrow(
      /0.csv: its hits have times and no trigger numbers/,
    );
  });
});
