/** Waits for the work, or until the signal aborts. The work goes on then, and its outcome is for others to await. */
export function unlessAborted(work: Promise<unknown>, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => resolve();
    if (signal.aborted) giveUp();
    signal.addEventListener('abort', giveUp);
    void work.then(giveUp, reject).finally(() => signal.removeEventListener('abort', giveUp));
  });
}

/** Likewise, but an abort throws, for steps that must not go on without the work. */
export async function abortable<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  await unlessAborted(work, signal);
  signal.throwIfAborted();
  return work;
}
