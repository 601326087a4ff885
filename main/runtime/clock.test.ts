import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { hurryClock, stopClock } from './clock.fixture.js';
import { nowMs, sharedNowMs } from './clock.js';

test('a stopped clock holds dates, sleeps and steady time together, and leaves the shared clock alone', async () => {
  stopClock();
  const [before, sharedMs, woken] = [[Date.now(), nowMs()], sharedNowMs(), vi.fn()];
  void sleep(3_600_000).then(woken);
  await vi.advanceTimersByTimeAsync(3_599_999);
  expect(woken).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  expect(woken).toHaveBeenCalled();
  expect([Date.now(), nowMs()]).toEqual(before.map((ms) => expect.closeTo(ms + 3_600_000)));
  expect(sharedNowMs() - sharedMs).toBeLessThan(600_000);
});

test('on a hurried clock a sleep ends by itself, and an abort ends it as on the real one', async () => {
  hurryClock();
  const [startMs, aborting] = [nowMs(), new AbortController()];
  const long = sleep(3_600_000, undefined, { signal: aborting.signal });
  await sleep(200);
  expect(nowMs() - startMs).toBeGreaterThan(199.9);
  aborting.abort('enough');
  await expect(long).rejects.toMatchObject({ name: 'AbortError', cause: 'enough' });
});

test('after such a test, the clock is the real one again', async () => {
  const sharedMs = sharedNowMs();
  await sleep(20);
  expect(nowMs()).toSatisfy((ms) => ms > sharedMs + 15 && ms <= sharedNowMs() + 1);
});
