import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { applyChanges } from './changes.js';
import { WriteQueue } from './write-queue.js';

function queue() {
  const database = new Database(':memory:').exec('CREATE TABLE t (x UNIQUE)');
  const writes = new WriteQueue((changes) => applyChanges(database, changes));
  onTestFinished(() => writes.close());
  const lost = [];
  writes.on('lost', (message) => lost.push(message));
  return { database, writes, lost, stored: () => database.prepare('SELECT x FROM t ORDER BY rowid').pluck().all() };
}
const insert = (x) => ['INSERT INTO t VALUES (?)', x];

test('changes wait in their order while nothing can be written, and only the oldest expendable ones are dropped', async () => {
  const { database, writes, lost, stored } = queue();
  database.pragma('query_only = ON');
  const first = writes.add(insert('run'));
  for (let sample = 0; sample < 10_005; sample++) writes.addExpendable(insert(sample));
  const last = writes.add(insert('setup'));
  expect([await writes.caughtUp(1), writes.essential, writes.failure]).toMatchObject([false, 2, { isHeld: false }]);

  database.pragma('query_only = OFF');
  expect(await Promise.all([first, last])).toEqual([true, true]);
  expect(stored()).toEqual(['run', ...Array.from({ length: 10_000 }, (_, at) => at + 5), 'setup']);
  expect([lost, writes.delayMs, writes.failure]).toEqual([[expect.stringContaining('oldest 5 entries')], 0, null]);
});

test('a change that can never be stored is reported and left out whole, and holds up no other', async () => {
  const { writes, lost, stored } = queue();
  const outcomes = [writes.add(insert(1)), writes.add(insert(2), insert(1)), writes.add(insert(3))];
  expect(await Promise.all(outcomes)).toEqual([true, false, true]);
  expect([stored(), lost]).toEqual([[1, 3], [expect.stringContaining('UNIQUE')]]);
});
