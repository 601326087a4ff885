import { expect, it, onTestFinished } from 'vitest';
import { openLocalEngine } from '../../api/local-engine.js';
import { CampaignFolder } from '../store/campaign-folder.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { enterRuns } from '../../../bench/console/made-up-runs.js';

/** Twelve runs at four thresholds: 0.7 V for runs 1 to 3, and 10 mV more for each further three. */
function campaign() {
  const folder = new CampaignFolder(scratchFolder());
  enterRuns(folder, { runs: 12, runsPerSetup: 3 });
  const engine = openLocalEngine(folder, 'tester', {});
  onTestFinished(() => engine.close());
  const found = async (search, more = {}) =>
    (await engine.api.runs.search.query({ search, descending: false, ...more })).rows.map(({ run }) => run);
  return { api: engine.api, found };
}

it('finds runs by number, tag, status, words, settings and results', async () => {
  const { api, found } = campaign();
  await api.runs.tag.mutate({ runs: [2, 3], tag: 'bad', comment: 'Kühlung fiel aus, 100%' });
  await api.runs.tag.mutate({ runs: [3, 4], tag: 'good' });
  const expected = {
    '7': [7],
    '2-4, 9': [2, 3, 4, 9],
    GOOD: [3, 4],
    '1-4 -bad': [1, 3, 4],
    '1-5 untagged': [1, 5],
    incomplete: [10],
    '9-11 complete': [9, 11],
    KÜHLUNG: [2, 3],
    '"fiel aus" bad': [2],
    '%': [2, 3],
    "x'); DROP TABLE runs; --": [],
    'dut.threshold=710mV': [4, 5, 6],
    'dut.threshold >= 0.72 -12': [7, 8, 9, 10, 11],
    'tracks>11000': [12],
    '1-2 pipeline.finder=road duration<1h': [1, 2],
    'dut.efficiency<90% 1-12': [10, 11, 12],
  };
  for (const [search, runs] of Object.entries(expected)) expect(await found(search), search).toEqual(runs);
});

it('says what is wrong with a search or a tag, and changes nothing', async () => {
  const { api, found } = campaign();
  await expect(found('dut.treshold>0.7V')).rejects.toThrow('Try dut.threshold');
  await expect(found('dut.threshold>3mm')).rejects.toThrow('not voltage');
  await expect(found('tracks>')).rejects.toThrow('a value is missing');
  await expect(found('', { sortBy: 'run; DROP TABLE runs' })).rejects.toThrow('no run has');
  await expect(api.runs.tag.mutate({ runs: [1, 99], tag: 'bad' })).rejects.toThrow('no run 99');
  expect(await found('bad')).toEqual([]);
});

it('sorts and pages, with the values asked for', async () => {
  const { api } = campaign();
  const query = { sortBy: 'dut.threshold', quantities: ['dut.threshold', 'tracks'], offset: 2, limit: 2 };
  const { rows, matching } = await api.runs.search.query(query);
  expect(matching).toBe(12);
  expect(rows.map(({ run, values }) => [run, ...values])).toEqual([
    [10, 0.73, 10_000],
    [9, 0.72, 9000],
  ]);
});

it('plots a result against a setting, with its interval', async () => {
  const { api } = campaign();
  await api.runs.tag.mutate({ runs: [4], tag: 'bad' });
  const { points, x, y } = await api.runs.series.query({ search: '3-4', x: 'dut.threshold', y: 'dut.efficiency' });
  expect([x.unit, y.unit]).toEqual(['V', '%']);
  const online = { analysis: null, isSampled: false, isSimulated: true };
  expect(points).toEqual([
    { ...online, run: 3, x: 0.7, y: 99, interval: [98.5, 99.25], split: null, isBad: false, isUnaligned: true },
    { ...online, run: 4, x: 0.71, y: 95, interval: [94.5, 95.25], split: null, isBad: true, isUnaligned: false },
  ]);
  const changed = (await api.runs.quantities.query()).filter(
    ({ kind, hasChanged }) => kind === 'setting' && hasChanged,
  );
  expect(changed.map(({ name }) => name)).toEqual(['dut.threshold']);
});
