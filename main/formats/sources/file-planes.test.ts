import { describe, expect, it } from 'vitest';
import { InputError } from '../../../common/text/errors.js';
import { planesNamed, readHits, scratchFiles } from '../hit-files.fixture.js';
import type { OpenOptions } from '../open-hit-files.js';

const geometry = planesNamed('a', 'b', 'dut', 'c');
geometry.planes[2].isDut = true;

/** Each label has a hit in events 0 to 2. Its column is its position in the list, plus `firstColumn`. */
const labelled = (labels: (number | string)[], firstColumn = 0): string =>
  `event,layer,column,row\n${[0, 1, 2].flatMap((event) => labels.map((label, at) => `${event},${label},${firstColumn + at},5\n`)).join('')}`;
const LONE = 'event,column,row\n0,50,5\n1,50,5\n2,50,5\n';

/** The columns that each plane has got. */
async function read(files: string[], options: OpenOptions = {}, planes = geometry) {
  const { hits, notes } = await readHits(scratchFiles(...files), planes, options);
  const columnsOf = (index: number) => [
    ...new Set(hits.filter(({ plane }) => plane === index).map(({ column }) => column)),
  ];
  return { notes, columns: Object.fromEntries(planes.planes.map(({ name }, index) => [name, columnsOf(index)])) };
}

describe("a table's indices beside a DUT's own file", () => {
  const TO_DUT = { planeByFile: { '1.csv': 'dut' } };
  const RIGHT = { a: [0], b: [1], dut: [50], c: [2] };

  it('do not push that file onto a tracking plane', async () => {
    await expect(read([labelled([0, 1, 2]), LONE])).rejects.toThrow(/tracking plane c.* add --plane dut=1.csv;/);
  });

  it('pass over a plane that --plane gives away, and say so', async () => {
    const { columns, notes } = await read([labelled([0, 1, 2]), LONE], TO_DUT);
    expect(columns).toEqual(RIGHT);
    expect(notes).toContain('2 is [c]');
    const fromOne = { ...TO_DUT, columns: ['0.csv:plane=from1'] };
    expect((await read([labelled([1, 2, 3]), LONE], fromOne)).columns).toEqual(RIGHT);
  });

  it('count all planes if they reach the last', async () => {
    for (const options of [{}, TO_DUT])
      expect((await read([labelled([0, 1, 3]), LONE], options)).columns).toEqual(RIGHT);
  });

  it('may hold the DUT, if the file is said to hold a tracking plane', async () => {
    const { columns } = await read([labelled([0, 1, 2]), LONE], { planeByFile: { '1.csv': 'c' } });
    expect(columns).toEqual({ a: [0], b: [1], dut: [2], c: [50] });
  });

  it('are named where a hit lies outside the matrix', async () => {
    await expect(read([labelled([0, 1, 2], 1998), LONE])).rejects.toThrow(/matrix of dut .* index 2 was read as that/);
  });
});

describe('a table with one label', () => {
  const files = [labelled(['a', 'b', 'c']), labelled([0], 50)];

  it('is not merged into a plane of another file without a word', async () => {
    expect((await read(files)).notes).toMatch(/0.csv and 1.csv give hits to a .* add --plane dut=1.csv\./);
    const later = `event,layer,column,row\n2,a,1,1\n9,a,1,1\n`;
    expect((await read([files[0], later])).notes).not.toContain('--plane');
  });

  it('takes the plane that --plane gives it', async () => {
    const { columns } = await read(files, { planeByFile: { '1.csv': 'dut' } });
    expect(columns).toEqual({ a: [0], b: [1], dut: [50], c: [2] });
    await expect(read(files, { planeByFile: { '0.csv': 'dut' } })).rejects.toThrow('"b" is a second plane');
  });
});

it('turns a reversed --plane round', async () => {
  await expect(read([labelled(['a']), LONE], { planeByFile: { dut: '1.csv' } })).rejects.toThrow('--plane dut=1.csv');
});

describe('some planes of a table', () => {
  const two = planesNamed('a', 'b');

  it('are taken by number in the order in which they are listed', async () => {
    const { columns, notes } = await read([labelled([1, 2, 3, 4])], { columns: ['plane=only=4+2'] }, two);
    expect(columns).toEqual({ a: [3], b: [1] });
    expect(notes).toContain('6 hits of planes other than 4, 2 are left out');
  });

  it.each([[[0, 1, 2, 3]], [[1, 2, 3, 4]], [['a', 'b', 'x', 'y']]])('are offered for %j', async (labels) => {
    const error: unknown = await read([labelled(labels)], {}, two).catch((thrown: unknown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    const [, suggested] = /--columns '([^']*only=[^']*)'/.exec((error as InputError).remedy)!;
    expect((await read([labelled(labels)], { columns: [suggested] }, two)).columns).toEqual({ a: [0], b: [1] });
  });
});

it('suggests a --columns that leaves the other tables alone', async () => {
  const files = ['time_ns,plane,column,row\n100,a,1,1\n', 'TS,col,row\n100,50,1\n'];
  const error = (await read(files).catch((thrown: unknown) => thrown)) as InputError;
  const [, suggested] = /--columns '([^']*)'/.exec(error.remedy)!;
  expect((await read(files, { columns: [suggested] })).columns).toEqual({ a: [1], b: [], dut: [50], c: [] });
});
