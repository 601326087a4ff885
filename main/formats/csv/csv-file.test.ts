import fc from 'fast-check';
import { afterEach, expect, it, vi } from 'vitest';
import { InputError } from '../../../common/text/errors.js';
import { damaged, PROPERTY } from '../eudaq/eudaq.fixture.js';
import { planesNamed, scratchFiles } from '../hit-files.fixture.js';
import type { HitFormat } from '../hit-format.js';
import { SourceReader } from '../read-sources.js';
import { HitTable } from '../tables/hit-table.js';
import { CsvFile } from './csv-file.js';
import { readCsvHeader } from './csv-header.js';
import { CsvHitReader } from './csv-hit-reader.js';
import { CsvPiece } from './csv-piece.js';
import { PlainNumber } from './plain-number.js';

const geometry = planesNamed('front', 'front 2', 'rückseite');
const AS_TEXT = 0;

afterEach(() => void vi.restoreAllMocks());

/** All that a reading leaves behind: the records to the last bit, the notes, and the error if there is one. */
async function outcome(path: string, columns: string[], pieceBytes: number, threads = 0, hasGeometry = true) {
  const format: HitFormat = {
    name: 'CSV',
    recognises: () => true,
    async read(_, reading) {
      const header = readCsvHeader(path, reading);
      const front = reading.planes.named('front');
      if (header.plane === undefined) reading.planes.assign(path, front);
      const table = new HitTable(path, header, reading);
      await new CsvFile(table, header, pieceBytes).read(() => Promise.resolve());
      reading.notes.push(...table.weights.notesOn(path), `${table.badHitTimes} bad times`);
    },
  };
  const reader = new SourceReader(hasGeometry ? geometry : undefined, { columns, threads });
  const error = await reader.read([{ format, paths: [path] }], [path]).catch((thrown: unknown) => thrown);
  if (error !== undefined) expect(error).toBeInstanceOf(InputError);
  const sources = reader.sources.map(({ hits, origin, hitTimes, hitTimeOriginNs }) => ({
    origin,
    hitTimeOriginNs,
    hitTimes: Array.from(hitTimes.blocks(), ({ bytes }) => Buffer.from(bytes).toString('hex')).join(''),
    hitsPerPlane: hits.hitsPerPlane.join(),
    records: Array.from(hits.blocks(), ({ bytes }) => Buffer.from(bytes).toString('hex')).join(''),
  }));
  reader.close();
  return { sources, notes: reader.notes, error: (error as Error | undefined)?.message };
}

const digits = (maxLength: number) => fc.string({ unit: fc.constantFrom(...'0123456789'), minLength: 1, maxLength });
const mostly = <Value>(usual: fc.Arbitrary<Value>, ...rare: Value[]) =>
  fc.oneof({ arbitrary: usual, weight: 12 }, fc.constantFrom(...rare));
const decimal = (whole: fc.Arbitrary<string>) =>
  fc.oneof(
    whole,
    fc.tuple(whole, digits(20)).map((parts) => parts.join('.')),
    fc.tuple(whole, fc.constantFrom(4, 18)).map(([text, decimals]) => Number(text).toExponential(decimals)),
  );
const pixel = (count: number) => mostly(fc.integer({ min: 1, max: count - 1 }).map(String), '7.0', '+7', '007', '1e1');

const CLOCKS: [name: string, columns: string[], cell: fc.Arbitrary<string>][] = [
  ['event', [], mostly(digits(12), '12.0', '1.2e1')],
  ['event', ['column=from1,row=from1'], digits(11).map((low) => `18446${low.padStart(15, '0')}`)],
  ['time_ns', [], decimal(fc.integer({ min: -1e10, max: 1e10 }).map(String))],
  ['time_ns', [], digits(12).map((low) => `1700000${low.padStart(12, '0')}.25`)],
  ['time_s', [], fc.tuple(digits(3), digits(12)).map(([whole, part]) => `1700000${whole.padStart(3, '0')}.${part}`)],
  ['time_ps', [], decimal(digits(10))],
  ['TS', ['time=TS:120MHz'], digits(11)],
  ['TS', ['time=TS:2.5us'], decimal(digits(8))],
];

/** Tables in the ways in which programs write them, with lines among the rows that only the text reader takes. */
const tables = (minRows: number) =>
  fc
    .record({
      clock: fc.constantFrom(...CLOCKS),
      delimiter: fc.constantFrom(',', ';', '\t', '|', ' '),
      lineEnd: fc.constantFrom('\n', '\r\n'),
      order: fc.shuffledSubarray([0, 1, 2, 3, 4, 5], { minLength: 6 }),
      hasPlane: mostly(fc.constant(true), false),
      hitTime: fc.option(fc.constantFrom(...CLOCKS.slice(2, 6)), { freq: 3 }),
    })
    .chain(({ clock: [clockName, columns, clockCell], delimiter, lineEnd, order, hasPlane, hitTime }) => {
      const [lastName, , timeCell] = (clockName === 'event' && hitTime) || ['remark'];
      const dressed = (cell: fc.Arbitrary<string>) =>
        fc.tuple(cell, mostly(fc.constant('%'), '"%"', ' % ', ' "%"')).map(([text, dress]) => {
          const written = delimiter === ';' ? text.replace('.', ',') : text;
          return /[ \n]|^$/.test(text) ? `"${written}"` : dress.replace('%', written);
        });
      const plainRow = ['0', '1', '1', '1', '1', 'x'].join(delimiter);
      const cells = [
        fc.constantFrom('0', '1', '2', 'front', 'front 2', 'rückseite', 'FRONT', '2.0'),
        pixel(2000),
        pixel(100),
        mostly(decimal(digits(4)), '', 'NaN', '-3', '0.000000000000000001234'),
        clockCell,
        mostly(
          timeCell ?? fc.constantFrom('x', '-1', 'é'),
          'NaN',
          'nano',
          '-',
          '',
          'a b',
          `a${lineEnd}${plainRow}${lineEnd}b`,
        ),
      ].map(dressed);
      const line = (all: string[]): string => order.map((index) => all[index]).join(delimiter);
      const header = line([hasPlane ? 'plane' : 'p', 'column', 'row', 'charge', clockName, lastName]);
      const row = mostly(fc.tuple(...cells).map(line), '', `# ${plainRow}`, `//${plainRow}`, header);
      return fc
        .array(row, { minLength: minRows, maxLength: minRows + 20 })
        .map((rows) => ({ columns, bytes: Buffer.from([header, ...rows, ''].join(lineEnd)) }));
    })
    .chain(({ columns, bytes }) =>
      fc.oneof(fc.constant({ bytes }), damaged(bytes)).map((content) => ({ columns, bytes: content.bytes })),
    );

it('reads from bytes what it reads from text, in pieces of any size, also when cut or corrupted', async () => {
  const pieces = fc.constantFrom(1, 7, 64, 300, 2 ** 16);
  const property = fc.asyncProperty(tables(30), pieces, fc.boolean(), async (table, pieceBytes, hasGeometry) => {
    const [path] = scratchFiles(table.bytes);
    const expected = await outcome(path, table.columns, AS_TEXT, 0, hasGeometry);
    expect(await outcome(path, table.columns, pieceBytes, 0, hasGeometry)).toEqual(expected);
  });
  await fc.assert(property, { ...PROPERTY, numRuns: 3 * PROPERTY.numRuns });
});

it('reads the same on any number of threads', async () => {
  const sizes = fc.integer({ min: 16, max: 100 });
  const property = fc.asyncProperty(
    tables(200),
    sizes,
    fc.constantFrom(1, 2, 3),
    async (table, pieceBytes, threads) => {
      const [path] = scratchFiles(table.bytes);
      const expected = await outcome(path, table.columns, AS_TEXT);
      expect(await outcome(path, table.columns, pieceBytes, threads)).toEqual(expected);
    },
  );
  await fc.assert(property, { ...PROPERTY, numRuns: PROPERTY.numRuns / 6 });
});

it.each<[string, string, (index: number) => string]>([
  ['whole numbers', 'plane,column,row,event\n', (index) => `${index % 3},5,6,${index}\n`],
  [
    'times beside events',
    'plane,column,row,event,time_ns\n',
    (index) => `0,5,6,${index},${[index / 8, '', 'NaN'][index % 3]}\n`,
  ],
  ['quoted names', 'plane,column,row,event\n', (index) => `"rückseite", 5, 6, ${index}\r\n\r\n`],
  ['Unix times', 'plane column row time_ns\n', (index) => ` 0\t5   6 ${1700000000000000000n + BigInt(index)}\n`],
  ['long fractions', 'plane;column;row;time_us\n', (index) => `0;5;6;${1e4 + index / 7}\n`.replace('.', ',')],
])('leaves rows with %s to the threads', async (_, header, rowAt) => {
  const [path] = scratchFiles(header + Array.from({ length: 3000 }, (_row, index) => rowAt(index)).join(''));
  const expected = await outcome(path, [], AS_TEXT);
  expect(expected.sources[0].records).toHaveLength(3000 * 32);
  const readAsText = vi.spyOn(CsvHitReader.prototype, 'read');
  const readHere = vi.spyOn(CsvPiece.prototype, 'load');
  expect(await outcome(path, [], 400, 2)).toEqual(expected);
  expect(readAsText.mock.calls.flatMap(([{ rows }]) => rows).length).toBeLessThan(20);
  expect(readHere.mock.calls.length).toBeLessThan(20);
});

it('goes on as text from a very long line, and refuses one beyond the limit', async () => {
  const rows = '0,1,1,1,\n'.repeat(50);
  const [long, tooLong] = scratchFiles(
    ...[40_000, 2 ** 21].map((length) => `plane,column,row,event,note\n${rows}0,1,1,1,${'x'.repeat(length)}\n${rows}?`),
  );
  expect(await outcome(long, [], 100)).toEqual(await outcome(long, [], AS_TEXT));
  expect((await outcome(long, [], 100)).error).toContain('line 103');
  expect((await outcome(tooLong, [], 100)).error).toContain('a line is longer than');
});

it('gives a number the value that JavaScript does, or none', () => {
  const number = new PlainNumber();
  const property = fc.property(decimal(digits(9)), (text) => {
    expect(number.read(Buffer.from(`${text}\n`), 0, '.'.charCodeAt(0), 0)).toBe(text.length);
    expect([Number(text), NaN]).toContainEqual(number.plusFraction(number.billions * 1e9 + number.units));
    expect([Math.fround(Number(text)), NaN]).toContainEqual(number.asFloat32());
  });
  fc.assert(property, { ...PROPERTY, numRuns: 30 * PROPERTY.numRuns });
});
