import { expect, it, onTestFinished } from 'vitest';
import { enterRuns } from '../../../bench/console/made-up-runs.js';
import { openLocalEngine } from '../../api/local-engine.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { CampaignFolder } from '../store/campaign-folder.js';
import { openDatabase } from '../store/database.js';

it('keeps the values of one figure apart by their unit, and marks a figure without values', async () => {
  const folder = new CampaignFolder(scratchFolder());
  enterRuns(folder, { runs: 3, runsPerSetup: 3 });
  const database = openDatabase(folder);
  const store = database.prepare('INSERT OR REPLACE INTO run_results (run, acquisition_json) VALUES (?, ?)');
  const noises = [
    { unit: 'Hz/pixel', value: null },
    { unit: '/pixel/event', value: 2e-6, interval: [1e-6, 4e-6] },
    { unit: 'Hz/pixel', value: 0.5 },
  ];
  for (const [index, noise] of noises.entries()) {
    const figures = [
      { id: 'dut.noise', title: 'Noise', ...noise },
      { id: 'dut.delay', title: 'Delay', unit: 'ns', value: null },
    ];
    store.run(index + 1, JSON.stringify({ figures }));
  }
  database.close();
  const { api, close } = openLocalEngine(folder, 'tester', {});
  onTestFinished(close);

  const names = ['dut.noise', 'dut.noise_Hz_per_pixel'];
  const { rows, quantities } = await api.runs.search.query({ descending: false, quantities: names });
  expect(quantities.map(({ unit }) => unit)).toEqual(['/pixel/event', 'Hz/pixel']);
  expect(rows.map(({ values }) => values)).toEqual([
    [null, null],
    [2e-6, null],
    [null, 0.5],
  ]);
  expect(rows[1].intervals).toEqual([[1e-6, 4e-6], null]);
  expect((await api.runs.quantities.query()).filter(({ isEmpty }) => isEmpty)).toMatchObject([{ name: 'dut.delay' }]);
});
