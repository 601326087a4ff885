import { expect, it, onTestFinished } from 'vitest';
import { enterRuns } from '../../../bench/console/made-up-runs.js';
import { FLAG_LABELS, flagsText } from '../../../common/runs/run-labels.js';
import { CampaignFolder } from '../store/campaign-folder.js';
import { connectionTo } from '../store/connection.js';
import { openDatabase } from '../store/database.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { RunTable } from './run-table.js';

/** Runs 1 to 4 at 700, 710, 720 and 730 mV, with 1000 to 4000 tracks, started an hour apart from 21:30. */
function campaign() {
  const folder = new CampaignFolder(scratchFolder());
  enterRuns(folder, { runs: 4, runsPerSetup: 1 });
  const database = openDatabase(folder);
  onTestFinished(() => void database.close());
  database.prepare('UPDATE runs SET started_at_ms = ? + run * 3600000').run(new Date(2026, 4, 17, 20, 30).getTime());
  const table = new RunTable(connectionTo(database));
  const query = { sortBy: 'run', descending: false, quantities: [], results: 'online', offset: 0, limit: 10 };
  return { database, found: async (search) => (await table.search({ ...query, search })).rows.map(({ run }) => run) };
}

it('finds the words that the table shows, for every flag', async () => {
  const { database, found } = campaign();
  database.exec("UPDATE runs SET mode = 'LIVE' WHERE run > 1; UPDATE runs SET status = 'interrupted' WHERE run = 3");
  for (const search of ['simulated', '"mupix-desy (simulated)"', 'simulation'])
    expect(await found(search), search).toEqual([1]);
  expect(await found('Interr')).toEqual([3]);
  database.exec(`UPDATE runs SET flags_json = '["sampled"]' WHERE run = 2`);
  expect(await found('"Of a sample"')).toEqual([2]);
  for (const flag of [...Object.keys(FLAG_LABELS), 'of-a-later-version']) {
    const flags = ['link-gap', flag];
    database.prepare('UPDATE runs SET flags_json = ? WHERE run = 2').run(JSON.stringify(flags));
    for (const search of [`"${flagsText(flags)}"`, flagsText(flags), flag])
      expect(await found(search), search).toEqual([2]);
  }
});

it('finds a text that looks like a number', async () => {
  const { database, found } = campaign();
  await found('dut.threshold>0');
  const insert = database.prepare("INSERT OR REPLACE INTO setting_changes VALUES ('dut.serial', ?, ?, '')");
  ['0x1F', '1,234', '7,5', '31'].forEach((serial, index) => insert.run(index + 1, serial));
  expect([await found('dut.serial=0x1f'), await found('dut.serial=1,234'), await found('dut.serial!=7,5')]).toEqual([
    [1],
    [2],
    [1, 2, 4],
  ]);
});

it('takes a value as it is typed into a field', async () => {
  const { found } = campaign();
  const expected = {
    'dut.threshold = 700 mV': [1],
    'dut.threshold >= 0,72 v -4': [3],
    '-dut.threshold=710 mv 1, 2': [1],
    'dut.efficiency < 92 %': [3, 4],
    'tracks>2\u202f500': [3, 4],
    'tracks > 3 000': [4],
    'tracks>1000 2': [2],
    'started > 2026-05-17 23:00': [3, 4],
  };
  for (const [search, runs] of Object.entries(expected)) expect(await found(search), search).toEqual(runs);
  await expect(found('tracks>1,234')).rejects.toThrow('thousands or decimals');
  await expect(found('dut.threshold = 700 mm')).rejects.toThrow('not voltage');
});
