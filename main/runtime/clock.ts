// performance.now() starts anew in every thread; hrtime is shared by all threads and processes but allocates.
// A pause between the two readings makes their difference too small, so the largest of several is the true one.
const threadStartMs = Math.max(
  ...Array.from({ length: 20 }, () => Number(process.hrtime.bigint()) / 1e6 - performance.now()),
);

/** A monotonic clock that reads the same in every thread. */
export function nowMs(): number {
  return threadStartMs + performance.now();
}

const neverNotified = new Int32Array(new SharedArrayBuffer(4));

/** Blocks the thread. Unlike setTimeout, it keeps to fractions of a millisecond. */
export function sleepMs(durationMs: number): void {
  Atomics.wait(neverNotified, 0, 0, durationMs);
}
