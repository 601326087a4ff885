import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers/promises';
import { onTestFinished, vi } from 'vitest';
import { RemoteService } from './calls.js';

const FAKED = ['Date', 'performance', 'setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'];
const real = { setTimeout, clearTimeout, performance, sleep: timers.setTimeout };

/** Far less than any timeout. */
const STEP_MS = 10;
const REAL_STEP_MS = 2;
/** Not zero, since another thread may be waiting for a packet that an emulator holds back. */
const CREEPING_SPEED = 0.25;

/** The `setTimeout` of `node:timers/promises`, which the test runner leaves on the real clock. */
function drivenSleep(delayMs, value, { signal } = {}) {
  return new Promise((resolve, reject) => {
    const abort = () => {
      clearTimeout(timer);
      // For the error that Node itself gives.
      real.sleep(0, value, { signal }).catch(reject);
    };
    const timer = setTimeout(() => (signal?.removeEventListener('abort', abort), resolve(value)), delayMs);
    if (signal?.aborted) abort();
    else signal?.addEventListener('abort', abort, { once: true });
  });
}

function useSleep(sleep) {
  timers.setTimeout = sleep;
  // For the modules that have imported it already.
  syncBuiltinESMExports();
}

/**
 * Until the test ends, this thread's dates, timers and sleeps move only with `vi.advanceTimersByTimeAsync`. Other
 * threads and processes keep real time.
 */
export function stopClock() {
  vi.useFakeTimers({ toFake: FAKED, shouldClearNativeTimers: true });
  useSleep(drivenSleep);
  onTestFinished(() => {
    vi.useRealTimers();
    useSleep(real.sleep);
  });
}

/** Counts the calls to other threads and processes that are not answered yet. */
function watchCalls() {
  const calls = { open: 0 };
  const { call } = RemoteService.prototype;
  const count = (answer) => {
    calls.open++;
    void Promise.allSettled([answer]).then(() => calls.open--);
  };
  let run;
  RemoteService.prototype.call = function (method, ...parameters) {
    const answer = call.call(this, method, ...parameters);
    // The reconstruction's `run` lasts as long as the run does. Control waits for it only once the receivers stop.
    if (method === 'run') run = answer;
    else count(answer);
    if (method === 'stop') count(run);
    return answer;
  };
  onTestFinished(() => void (RemoteService.prototype.call = call));
  return calls;
}

/**
 * Until the test ends, control, drivers and the emulators in this process share a clock that hurries through their
 * waiting, at up to five times the real speed. It creeps while this thread works or has asked another for something,
 * and never catches up, so a loaded machine slows it down and brings no timeout nearer.
 */
export function hurryClock() {
  if (vi.isFakeTimers()) return;
  stopClock();
  const calls = watchCalls();
  const { advanceTimersByTime } = vi;
  // `expect.poll` would move the clock too.
  vi.spyOn(vi, 'advanceTimersByTime').mockReturnValue(vi);
  let timer;
  const planStep = () => {
    const before = real.performance.eventLoopUtilization();
    timer = real.setTimeout(() => {
      const { idle, active } = real.performance.eventLoopUtilization(before);
      const isWaiting = calls.open === 0 && idle > active;
      advanceTimersByTime(isWaiting ? STEP_MS : Math.min(STEP_MS, CREEPING_SPEED * (idle + active)));
      planStep();
    }, REAL_STEP_MS);
  };
  planStep();
  onTestFinished(() => real.clearTimeout(timer));
}
