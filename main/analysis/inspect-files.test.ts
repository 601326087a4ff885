import { expect, test } from 'vitest';
import { sampleData } from '../test-data.fixture.js';
import { ringsCsv, saved, veloJson } from './data-files.fixture.js';
import { inspectFiles } from './inspect-files.js';

const keysOf = ({ needs }) => needs.map(({ key, isRequired }) => (isRequired ? `${key}!` : key));

test.each([
  ['pixel hits', ['plane,column,row,event\n0,1,2,3\n'], 'telescope', ['geometryPath!']],
  ['pixel hits named x and y', ['plane,x,y,event\n0,1,2,3\n'], 'telescope', ['geometryPath!']],
  ['a file of x and y for each plane', new Array(3).fill('event,x,y\n0,1,2\n'), 'telescope', ['geometryPath!']],
  ['positions in mm', [ringsCsv([150])], 'rich', []],
  ['one file of x and y', [ringsCsv([150], 'event,x,y')], 'rich', []],
  ['positions saved as UTF-16', [Buffer.from(`\ufeff${ringsCsv([150])}`, 'utf16le')], 'rich', []],
  ['VELO events', [veloJson(2), veloJson(3)], 'velo', []],
])('%s are recognised by their contents', async (_, contents, pipeline, needs) => {
  const found = await inspectFiles(contents.map((content) => saved(content)));
  expect([found.pipeline, keysOf(found), found.canAlign]).toEqual([pipeline, needs, pipeline === 'telescope']);
});

test('real RICH events can use a channel map, which is no data file itself', async (context) => {
  const [events, map] = ['m2egp_64events.bin', 'channel_map.csv'].map((name) => sampleData(context, 'na62-rich', name));
  const found = await inspectFiles([events]);
  expect([found.pipeline, found.format, keysOf(found)]).toEqual(['rich', 'M2EGP', ['geometryPath']]);
  expect(found.parameters.map(({ path }) => path)).not.toContain('link_timeout');
  for (const paths of [
    [events, map],
    [map, events],
  ]) {
    await expect(inspectFiles(paths)).rejects.toThrow(/channel_map.csv: it does not belong with m2egp_64events.bin/);
  }
});

test('only a telescope is asked for its momentum and time window', async () => {
  expect((await inspectFiles([saved('plane,column,row,event\n0,1,2,3\n')])).asked).toEqual(['momentum', 'time_window']);
  expect((await inspectFiles([saved(veloJson(2))])).asked).toEqual([]);
});

test('files that no pipeline reads are refused with the reason', async () => {
  await expect(inspectFiles([saved('plane,colum,row,event\n0,1,2,3\n')])).rejects.toThrow('Is "colum" meant?');
  await expect(inspectFiles([saved(veloJson(2)), saved(veloJson(2).slice(0, 200))])).rejects.toThrow('not valid JSON');
  await expect(inspectFiles([saved('')])).rejects.toThrow('the file is empty');
  await expect(inspectFiles([`${saved('')}.gone`])).rejects.toThrow('no such file');
  await expect(inspectFiles([saved(ringsCsv([150])), saved(ringsCsv([160]))])).rejects.toThrow('reads one file');
});

test.each(['colum=x', 'column=Nowhere'])(
  "a fault in --columns %s is not mixed with other pipelines' reasons",
  async (text) => {
    const inspection = inspectFiles([saved('plane,column,row,event\n0,1,2,3\n')], { columns: [text] });
    await expect(inspection).rejects.toThrow('--columns');
    await expect(inspection).rejects.not.toThrow(/no pipeline|RICH/);
  },
);
