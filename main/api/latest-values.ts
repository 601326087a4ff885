import { setTimeout as sleep } from 'node:timers/promises';

interface ChangeSource {
  on(event: 'change', listener: () => void): unknown;
  off(event: 'change', listener: () => void): unknown;
}

const CONGESTION_POLL_MS = 50;

/** Yields `read()` now and after every change. Nothing is queued: a slow client skips to the newest value. */
export async function* latestValues<Value>(
  source: ChangeSource,
  read: () => Value,
  isCongested: () => boolean,
  signal: AbortSignal | undefined,
): AsyncGenerator<Value, void, unknown> {
  let hasChanged = true;
  let wake = (): void => {};
  const onChange = (): void => {
    hasChanged = true;
    wake();
  };
  source.on('change', onChange);
  signal?.addEventListener('abort', onChange);
  try {
    while (!signal?.aborted) {
      if (!hasChanged) await new Promise<void>((resolve) => (wake = resolve));
      else if (isCongested()) await sleep(CONGESTION_POLL_MS);
      else {
        hasChanged = false;
        yield read();
      }
    }
  } finally {
    source.off('change', onChange);
    signal?.removeEventListener('abort', onChange);
  }
}
