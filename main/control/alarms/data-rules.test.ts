import { expect, test } from 'vitest';
import { reconstructionAlarms } from './data-rules.js';
import { History } from '../../pipelines/watch/history.js';

/** When the alarm holds, in a run of 1000 events a second of which all are late until `lateUntilS`. */
function alarmedAtS(lateUntilS, lowLatency = false) {
  const history = new History(1);
  const setup = { alarms: { deadlineMissShare: 0.01 }, trigger: { deadlineMs: 1000, lowLatency } };
  return [1, 2, 3, 4, 5, 6].filter((elapsedS) => {
    const trigger = {
      backend: {},
      events: 1000 * elapsedS,
      deadlineMisses: 1000 * Math.min(elapsedS, lateUntilS),
      accounts: [],
    };
    history.add(1000 * elapsedS, { elapsedS, trigger }, 60_000);
    return reconstructionAlarms(history, setup).length > 0;
  });
}

test('late events in the first seconds of a run alarm only where low latency is asked for', () => {
  expect(alarmedAtS(3)).toEqual([]);
  expect(alarmedAtS(Infinity)).toEqual([6]);
  expect(alarmedAtS(1, true)).toEqual([1, 2, 3, 4, 5, 6]);
});
