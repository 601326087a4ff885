import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { buildingSchema } from '../../../common/eudaq/eudaq.js';
import { InputError } from '../../../common/text/errors.js';
import { sampleData } from '../../test-data.fixture.js';
import { damaged, PROPERTY } from '../eudaq/eudaq.fixture.js';
import { planesNamed, readHits, scratchFiles } from '../hit-files.fixture.js';
import { groupByFormat } from '../hit-formats.js';
import { SourceReader } from '../read-sources.js';
import { checkColumns, columnChoicesFor } from './column-choices.js';

const geometry = planesNamed('a', 'b', 'c', 'd');
const read = (content: string, ...columns: string[]) => readHits(scratchFiles(content), geometry, { columns });
const timesOf = async (content: string, ...columns: string[]) =>
  (await read(content, ...columns)).hits.map(({ time }) => time);
const table = (header: string, count: number, rowAt: (index: number) => unknown[]): string =>
  [header, ...Array.from({ length: count }, (_, index) => rowAt(index).join()), ''].join('\n');
/** Evenly spread over 0 to 1, in no order. */
const scattered = (index: number): number => Math.abs(Math.sin(index + 1) * 1e6) % 1;

async function counted(path: string) {
  const reader = new SourceReader(undefined, {});
  await reader.read(await groupByFormat([path]), [path]);
  const hits = Object.fromEntries(reader.planes.planes.map(({ name }, plane) => [name, reader.hitsOf(plane)]));
  reader.close();
  return { hits, notes: reader.notes.join('\n') };
}

describe('--columns', () => {
  const FULL = 'plane=Layer:from1, col=3,row="a:b, c",charge=none,time=ext. TS:40MHz:16bit,tree=hits;1';

  it('takes names, positions, counting, ticks and tables', () => {
    expect(columnChoicesFor('run.csv', [FULL])).toEqual({
      plane: { name: 'Layer', firstIndex: 1 },
      column: { position: 3 },
      row: { name: 'a:b, c' },
      charge: { isAbsent: true },
      time: { name: 'ext. TS', tickNs: 25, counterBits: 16 },
      table: 'hits;1',
    });
  });

  it("lets a file's own choices outrank the general ones", () => {
    const texts = ['dut.csv:time=25ns', 'time=T:us,plane=from0'];
    expect(columnChoicesFor('run7/dut.csv', texts)).toEqual({
      time: { name: 'T', tickNs: 25 },
      plane: { firstIndex: 0 },
    });
    expect(columnChoicesFor('run7/other-dut.csv', texts).time).toEqual({ name: 'T', tickNs: 1000 });
    expect(() => checkColumns(texts, ['other-dut.csv'])).toThrow('"dut.csv" is not among the hit files');
  });

  it.each([
    ['plane,column,row', /not of the form ROLE=NAME/],
    ['colum=X', /Did you mean column/],
    ['plane=Layer:from2', /takes :from0 or :from1/],
    ['time=TS:25', /has no unit/],
    ['time=TS:25mm', /not time/],
    ['time=TS:0ns', /not between/],
    ['time=TS:ns:us', /twice/],
    ['row=A,row=B', /twice/],
    ['column=0', /first column is 1/],
    ['row=none', /needs its row/],
    ['row="A', /quote is not closed/],
  ])('refuses %s', (text, message) => expect(() => checkColumns([text])).toThrow(message));

  it('meets damaged text with nothing but an InputError', () => {
    const property = fc.property(damaged(Buffer.from(FULL)), ({ bytes }) => {
      try {
        checkColumns([bytes.toString()]);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    });
    fc.assert(property, PROPERTY);
  });

  it.each([
    [
      'foreign names',
      'Run 7\nChip,U,V,clock count\n2,5,6,4\n',
      'plane=Chip:from1,column=U,row=V,time=clock count:25ns',
    ],
    ['positions under a header', 'p;q;r;s\n1;5;6;100\n', 'plane=1:from0,column=2,row=3,time=4:ns'],
    ['positions without a header', '# run 7\n100 6 7 1\n', 'plane=4:from0,column=2:from1,row=3:from1,time=1:1GHz'],
    ['positions as pandas numbers them', '0,1,2,3\n1,5,6,100\n', 'plane=1:from0,column=2,row=3,time=4:ns'],
    ['a time beside an event number', 'plane,col,row,event,ToA_us\n1,5,6,7,0.1\n', 'plane=from0,time=ToA_us'],
    ['a column that is no charge', 'plane,col,row,q,event\n1,5,6,bad,100\n', 'plane=from0,charge=none'],
  ])('reads %s', async (_, content, columns) => {
    const { hits } = await read(content, columns);
    expect(hits).toEqual([{ plane: 1, column: 5, row: 6, charge: 1, time: 100 }]);
  });

  it("lists the file's columns", async () => {
    await expect(read('A,B,C\n1,2,3\n')).rejects.toThrow(/lacks "column".*The columns are "A", "B", "C"/);
    await expect(read('Col,Row,Evt\n1,2,3\n', 'event=Evnt')).rejects.toThrow(/Did you mean "Evt".*"Col", "Row"/);
    await expect(read('Col,Row,Evt\n1,2,3\n', 'column=1,row=1')).rejects.toThrow('as the column and the row');
  });
});

describe('a time', () => {
  const timed = (name: string): string => `plane,column,row,${name}\n0,1,1,2\n`;

  it.each(['TS', 'ts', 'T_S', 'tms', 'tus', 'tns', 'times', 'toas', 'timestamps', 'ToA'])(
    'named %s needs its unit',
    async (name) => {
      await expect(read(timed(name))).rejects.toThrow(`--columns '0.csv:time=${name}:ns'`);
      expect(await timesOf(timed(name), 'time=25ns')).toEqual([50]);
    },
  );

  it.each([
    ['t_s', 2e9, 's'],
    ['T (s)', 2e9, 's'],
    ['ToA [µs]', 2e3, 'us'],
    ['t/ms', 2e6, 'ms'],
    ['timePs', 2e-3, 'ps'],
  ])('named %s has one, which a note names', async (name, time, unit) => {
    const { hits, notes } = await read(timed(name));
    expect(hits[0].time).toBe(time);
    expect(notes).toContain(`as the time, in ${unit}.`);
  });

  it('does not take the length of a tick for its unit', async () => {
    await expect(read(timed('TS [25 ns]'), 'time=TS [25 ns]')).rejects.toThrow('is not known');
  });

  it('outranks the event number when events are built by time', async () => {
    const paths = scratchFiles('plane,column,row,event,time_ns\n0,1,1,2,50\n');
    const building = buildingSchema.parse({ buildBy: 'time' });
    expect(await readHits(paths, geometry, { building })).toMatchObject({
      timing: 'triggerless',
      hits: [{ time: 50 }],
    });
  });

  it('keeps every tick of a long counter', async () => {
    const content = table('plane,column,row,TS', 2, (index) => [0, 1, 1, 2n ** 60n + BigInt(index)]);
    const { hits, notes } = await read(content, 'time=25ns');
    expect(hits[1].time - hits[0].time).toBe(25);
    expect(notes).toContain(`from ${25n * 2n ** 60n} ns`);
  });
});

describe('a time that falls back', () => {
  const HEADER = 'plane,column,row,TS';
  const ticksAt = (index: number): number => 37 * Math.floor(index / 2) + 3 * (1 - (index % 2));
  const hitAt = (index: number, ticks: number, plane = index % 2) => [
    plane,
    2 + ((7 * index) % 50),
    9 - (index % 7),
    ticks,
  ];
  const wrapping = table(HEADER, 400, (index) => hitAt(index, ticksAt(index) % 1024));

  it('again and again is refused, and followed once its width is given', async () => {
    await expect(read(wrapping, 'time=25ns')).rejects.toThrow(/falls back 7 times.*time=TS:25ns:10bit/);
    const truth = Array.from({ length: 400 }, (_, index) => 25 * ticksAt(index)).sort((a, b) => a - b);
    expect(await timesOf(wrapping, 'time=25ns:10bit')).toEqual(truth);
    expect(Math.max(...(await timesOf(wrapping, 'time=25ns:nowrap')))).toBeLessThan(25 * 1024);
    await expect(read(wrapping, 'time=25ns:8bit')).rejects.toThrow('more than the 256 ticks');
    await expect(read(wrapping, 'time=25ns:14bit')).rejects.toThrow(/within 10 bits.*time=TS:25ns:10bit/);
  });

  it('is followed in each plane, where these follow each other', async () => {
    const content = table(HEADER, 200, (index) => hitAt(index, ((index % 100) * 37) % 1024, Math.floor(index / 100)));
    expect((await timesOf(content, 'time=ns:10bit')).slice(-2)).toEqual([99 * 37, 99 * 37]);
  });

  it('between particles cannot be followed', async () => {
    const content = table(HEADER, 2000, (index) => hitAt(index, Math.floor(1024 * scattered(index >> 2)), 0));
    await expect(read(content, 'time=25ns')).rejects.toThrow('falls back');
    await expect(read(content, 'time=25ns:10bit')).rejects.toThrow('cannot be counted');
  });

  it('once gets a note', async () => {
    const content = table(HEADER, 80, (index) => hitAt(index, 10 * (index % 40), 0));
    expect((await read(content, 'time=ns')).notes).toContain('falls back once');
  });

  it.each<[string, (index: number) => unknown[]]>([
    ['shuffled', (index) => hitAt(index, Math.floor(1024 * scattered(index)))],
    ['sorted by plane', (index) => hitAt(index, index % 100, Math.floor(index / 100))],
    ['sorted by pixel', (index) => [0, Math.floor(index / 40), 5, index % 40]],
  ])('in rows that are %s is no wrap', async (_, rowAt) => {
    expect((await read(table(HEADER, 400, rowAt), 'time=ns')).notes).not.toContain('falls back');
  });
});

describe('counting from 1', () => {
  const layers = (...labels: number[]) => table('event,layer,column,row', labels.length, (at) => [0, labels[at], 5, 5]);
  const planesOf = async (content: string, columns: string) =>
    (await read(content, columns)).hits.map(({ plane }) => plane);

  it.each([[[1, 2, 3]], [[1, 2, 3, 4]]])('is not guessed for layers %j', async (labels) => {
    await expect(read(layers(...labels))).rejects.toThrow("--columns '0.csv:plane=layer:from1'");
    expect(await planesOf(layers(...labels), 'plane=layer:from1')).toEqual(labels.map((label) => label - 1));
  });

  it('can be denied for a run whose first plane was silent, and is refused if there is a layer 0', async () => {
    expect(await planesOf(layers(1, 2, 3), 'plane=from0')).toEqual([1, 2, 3]);
    await expect(read(layers(0, 1), 'plane=from1')).rejects.toThrow('an index from 1 to 4');
  });

  it('is judged by all files together, and noted where the data cannot show it', async () => {
    expect((await readHits(scratchFiles(layers(1), layers(0)), geometry)).notes).not.toContain('count from');
    expect((await read(layers(2, 3))).notes).toContain('so 2 is [c]');
  });

  it('is seen in pixels at either edge of the matrix', async () => {
    const corner = table('plane,column,row,event', 900, (index) => [
      0,
      1 + (index % 30),
      1 + Math.floor(index / 30),
      5,
    ]);
    for (const content of [corner, 'plane,column,row,event\n0,1,1,0\n0,2000,100,1\n']) {
      await expect(read(content)).rejects.toThrow("--columns '0.csv:column=column:from1,row=row:from1'");
      expect((await read(content, 'column=from1,row=from1')).hits[0]).toMatchObject({ column: 0, row: 0 });
    }
    expect((await read(corner, 'column=from0,row=from0')).hits[0]).toMatchObject({ column: 1, row: 1 });
  });
});

it('does not take the number of a row for a pixel, or a flag for an event number, in silence', async () => {
  await expect(read('Row,plane,x,y,event\n0,0,5,6,1\n')).rejects.toThrow('"Row" and "y" could each be the row');
  const flagged = table('plane,column,row,trigger,time_ns', 1000, (index) => [0, 5, 5, index % 2, index]);
  expect((await read(flagged)).notes).toContain('may be no event number');
});

it.each([
  ['TS', 'the unit of the time "TS" is not known'],
  ['frame', 'lacks "event" or "time_ns"'],
])('counts a table whose clock is %s without a geometry, and says what an analysis needs', async (name, problem) => {
  const { hits, notes } = await counted(scratchFiles(`layer,col,row,${name}\n7,1,1,0\nDUT,1,1,0\n7.0,1,1,0\n`)[0]);
  expect(hits).toEqual({ 7: 2, DUT: 1 });
  expect(notes).toContain(problem);
});

it('reads a real ATLASPix hit list', async (context) => {
  const path = sampleData(context, 'atlaspix', 'example_raw_data.txt');
  const rows = readFileSync(path, 'utf8').trim().split('\n').slice(1);
  const cells = rows.map((row) => row.split('\t').map(Number)).sort((a, b) => a[9] - b[9]);
  expect((await counted(path)).hits).toEqual({ 1: 153, 2: 207, 3: 194, 4: 918 });

  const layers = { ...geometry, planes: geometry.planes.map((plane) => ({ ...plane, columns: 132, rows: 372 })) };
  const readBy = (time: string) => readHits([path], layers, { columns: [`plane=Layer:from1,time=${time}:25ns`] });
  const { hits } = await readBy('ext. TS');
  expect(hits).toHaveLength(1472);
  expect(hits).toEqual(
    cells.map((row) => ({ plane: row[1] - 1, column: row[2], row: row[3], charge: 1, time: 25 * row[9] })),
  );
  await expect(readBy('TS')).rejects.toThrow('10bit');
  await expect(readBy('ext. TS2:24bit')).rejects.toThrow('cannot be counted');
  expect((await readBy('ext. TS2')).notes).toContain('falls back');
});
