import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../test-data.fixture.js';
import { Backups } from './backups.js';
import { CampaignFolder } from './campaign-folder.js';

const HOUR_MS = 3_600_000;

test('backups are hourly; the newest four stay, and the first of each of seven days', async () => {
  const folder = new CampaignFolder(scratchFolder());
  const database = new Database(':memory:').exec('CREATE TABLE notes (hour)');
  const backups = new Backups({ copyTo: (path) => database.backup(path) }, folder);
  const days = Array.from({ length: 9 }, (_, day) => [24 * day, 24 * day + 5]).flat();
  for (const hour of [...days, 198, 198.5, 199, 200]) {
    database.prepare('INSERT INTO notes VALUES (?)').run(hour);
    await backups.makeIfDue(hour * HOUR_MS);
  }
  const hours = readdirSync(folder.backups).map((name) => {
    const copy = new Database(join(folder.backups, name), { readonly: true });
    const hour = copy.prepare('SELECT max(hour) FROM notes').pluck().get();
    copy.close();
    return hour;
  });
  expect(hours.sort((a, b) => a - b)).toEqual([48, 72, 96, 120, 144, 168, 192, 197, 198, 199, 200]);
});
