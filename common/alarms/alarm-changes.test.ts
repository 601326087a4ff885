import { expect, test } from 'vitest';
import { AlarmChanges } from './alarm-changes.js';

const alarm = (id, fields = {}) => ({
  id,
  code: 'disk',
  clearedAtMs: null,
  acknowledged: null,
  shelvedUntilMs: null,
  ...fields,
});
const acknowledged = { by: 'Shifter', atMs: 0 };

test.each([
  [
    'is told once, and again when it clears',
    [[alarm(1)], [alarm(1)], [alarm(1, { clearedAtMs: 2 })], []],
    ['raised 1', '', 'cleared 1', ''],
  ],
  [
    'clears by leaving the list once acknowledged',
    [[alarm(1)], [alarm(1, { acknowledged })], []],
    ['raised 1', '', 'cleared 1'],
  ],
  ['waits on the shelf', [0, 1, 2].map(() => [alarm(1, { shelvedUntilMs: 2 })]), ['', '', 'raised 1']],
  ['that gets worse has not cleared', [[alarm(1)], [alarm(2, { severity: 'error' })]], ['raised 1', 'raised 2']],
])('an alarm %s', (_, lists, expected) => {
  const changes = new AlarmChanges();
  const told = lists.map((list, nowMs) =>
    changes
      .next(list, nowMs)
      .map(({ event, alarm }) => `${event} ${alarm.id}`)
      .join(),
  );
  expect(told).toEqual(expected);
});
