import { expect, test } from 'vitest';
import { sampleData } from '../test-data.fixture.js';
import { ringsCsv, saved, veloJson } from './data-files.fixture.js';
import { describeFile, describeFiles } from './describe-files.js';

const HITS = 'plane,column,row,event\nb,1,2,7\na,1,2,9\na,3,4,7\n';
const geometry = (more = '') =>
  ['a', 'b']
    .map(
      (name, z) => `[${name}]\ntype = "x"\nnumber_of_pixels = 8, 8\npixel_pitch = 1, 1\nposition = 0, 0, ${z}\n${more}`,
    )
    .join('');

test('a table is counted without a geometry', async () => {
  const file = saved(HITS);
  expect(await describeFile(file)).toEqual({
    file,
    format: 'CSV',
    ok: true,
    notes: ['The hits have trigger numbers from 7 to 9.'],
    problem: null,
    events: 2,
    hits: 3,
    planes: [
      { name: 'a', hits: 2 },
      { name: 'b', hits: 1 },
    ],
  });
  expect(await describeFile(saved(HITS.replace('event', 'time_ns')))).toMatchObject({ events: null, hits: 3 });
});

test('a geometry lists its planes, and its masks can be left out', async () => {
  const file = saved(geometry('mask_file = "/elsewhere/no-such-mask.txt"\n'));
  expect(await describeFile(file)).toMatchObject({
    format: 'Corryvreckan geometry',
    ok: false,
    problem: expect.stringContaining('--no-masks'),
  });
  expect(await describeFile(file, { noMasks: true })).toMatchObject({
    ok: true,
    hits: null,
    planes: [{ name: 'a' }, { name: 'b' }],
  });
});

test("the other pipelines' files are counted too", async () => {
  expect(await describeFile(saved(ringsCsv([150, 160])))).toMatchObject({
    ok: true,
    events: 2,
    notes: ['These are RICH events.'],
  });
  expect(await describeFile(saved(veloJson(2)))).toMatchObject({ ok: true, format: 'JSON', events: 1 });
});

test('a bad file has an entry like any other', async () => {
  const files = [saved(''), `${saved('')}.gone`, saved(Buffer.from([1, 0, 0, 0, 7])), saved(`${HITS}a,x,1,9\n`)];
  files.push(`${files[0]}/below-a-file`);
  expect((await describeFiles(files, {}, 60)).map(({ ok, format, problem }) => [ok, format, problem])).toEqual([
    [false, null, expect.stringContaining('empty')],
    [false, null, expect.stringContaining('no such file')],
    [false, null, expect.stringContaining('unknown file format')],
    [false, 'CSV', expect.stringContaining('line 5')],
    [false, null, expect.stringContaining('cannot be opened')],
  ]);
});

test('text that holds no hits is not called CSV', async () => {
  const prose =
    'Each row of a column is an event\nwhich you may copy\nand give away, as\nof version 2, 1991,\nto all\nor some of them.\n';
  const files = [
    'p 1 2\np\t3\t4\nc 7\n',
    '[RunControl]\n[Producer.tlu]\nmask = 1\n',
    'Permission is granted\nto use this.\n',
    prose,
    '1,2,3,4\n1,2,3,5\n',
  ].map((text) => saved(text));
  expect(await describeFiles(files, {}, 60)).toMatchObject([
    { format: 'Corryvreckan mask', ok: true, notes: ['It lists 2 pixels, 1 column and 0 rows.'] },
    { format: 'EUDAQ configuration', ok: true, notes: ['It has sections for Producer.tlu.'] },
    { format: null, ok: false },
    { format: null, ok: false },
    { format: 'CSV', ok: false, problem: expect.stringContaining('no header') },
  ]);
});

test('a count that is cut short says so', async () => {
  const report = await describeFile(saved(`${HITS}${'a,1,2,9\n'.repeat(2e6)}`), { signal: AbortSignal.abort() });
  expect(report.hits).toBeLessThan(2e6);
  expect(report).toMatchObject({
    ok: true,
    notes: expect.arrayContaining([expect.stringMatching(/Only the first \d+ %/)]),
  });
});

test.for([
  ['alpide', 'run235120617_240607120646.raw', { events: 300, hits: 723, planes: [{ hits: 723 }] }],
  ['atlaspix', 'example_raw_data.txt', { hits: 1472, planes: ['1', '2', '3', '4'].map((name) => ({ name })) }],
])('the real %s file holds what an independent count gives', async ([folder, name, expected], context) => {
  expect(await describeFile(sampleData(context, folder, name))).toMatchObject({ ok: true, ...expected });
});
