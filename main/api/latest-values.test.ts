import { EventEmitter } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { latestValues } from './latest-values.js';

test('a congested client gets only the newest value, and an abort removes the listener', async () => {
  const source = new EventEmitter();
  const abort = new AbortController();
  const state = { value: 0, isCongested: false };
  const values = latestValues(
    source,
    () => state.value,
    () => state.isCongested,
    abort.signal,
  );
  expect((await values.next()).value).toBe(0);

  state.isCongested = true;
  const second = values.next();
  while (state.value < 100) {
    state.value++;
    source.emit('change');
    await setImmediate();
  }
  state.isCongested = false;
  expect((await second).value).toBe(100);

  const third = values.next();
  abort.abort();
  expect((await third).done).toBe(true);
  expect(source.listenerCount('change')).toBe(0);
});
