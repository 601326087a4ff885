import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { connectionTo } from './connection.js';
import { SUPERVISION_SCHEMA } from './supervision-schema.js';
import { TRACK_RATE_SERIES, TrendStore } from './trend-store.js';

test('a track rate of 0 Hz is listed only for a run that counted tracks and found none', async () => {
  const database = connectionTo(new Database(':memory:').exec(SUPERVISION_SCHEMA));
  const trends = new TrendStore(database);
  trends.add(1500, [{ ...TRACK_RATE_SERIES, value: 0 }]);
  await database.writes.caughtUp(1000);
  const listed = (tracks) => trends.seriesOfRun({ status: 'complete', startedAtMs: 1000, endedAtMs: 2000, tracks });
  expect([0, 5000, null].map(listed)).toEqual([[TRACK_RATE_SERIES], [], []]);
});
