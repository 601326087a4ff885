/** The clock of packets' arrival times, which all threads and processes share. Reading it allocates. */
export function sharedNowMs(): number {
  return Number(process.hrtime.bigint()) / 1e6;
}

// performance.now() starts anew in every thread.
// A pause between the two readings makes their difference too small, so the largest of several is the true one.
const threadStartMs = Math.max(...Array.from({ length: 20 }, () => sharedNowMs() - performance.now()));

/** Reads as `sharedNowMs`, more quickly, except on a thread whose clock a test drives (clock.fixture.ts). */
export function nowMs(): number {
  return threadStartMs + performance.now();
}

const neverNotified = new Int32Array(new SharedArrayBuffer(4));

/** Blocks the thread. Unlike setTimeout, it keeps to fractions of a millisecond. */
export function sleepMs(durationMs: number): void {
  Atomics.wait(neverNotified, 0, 0, durationMs);
}
