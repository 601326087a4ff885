import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const DATAGRAM_OVERHEAD_BYTES = 2048;
const COLLECT_AFTER_BYTES = 2 ** 23;

type Collect = (options?: { type: 'minor' }) => void;
let collect: Collect | undefined;

function collector(): Collect {
  if (collect) return collect;
  setFlagsFromString('--expose-gc');
  // Waking helper threads takes longer than a small collection does.
  setFlagsFromString('--no-parallel-scavenge');
  return (collect = runInNewContext('gc') as Collect);
}

/**
 * Left to itself, a thread collects seldom and pauses for milliseconds. One that has a deadline calls this often
 * instead, which takes about a tenth of a millisecond.
 */
export function collectYoungGarbage(): void {
  collector()({ type: 'minor' });
}

/** Takes 5 to 15 ms. */
export function collectAllGarbage(): void {
  collector()();
}

/** For a thread that handles datagrams: their buffers lie outside the heap, where 16 MB bring on a full collection. */
export class DatagramGarbage {
  private bytes = 0;

  add(datagramBytes: number): void {
    this.bytes += datagramBytes + DATAGRAM_OVERHEAD_BYTES;
    if (this.bytes < COLLECT_AFTER_BYTES) return;
    this.bytes = 0;
    collectYoungGarbage();
  }
}
