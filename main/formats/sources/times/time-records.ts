import { PLANE_BITS } from '../../hit-packet.js';
import type { HitStore } from '../hit-store.js';
import type { Blocks, Records } from '../record-store.js';

// A time record is a hit's twin: the same event and plane, with a float64 time in place of pixel and charge. Sorting,
// shifting and merging look at nothing else, so they keep the twins in the order of their hits.

const time = new Float64Array(1);
const timeWords = new Uint32Array(time.buffer);

/** The plane takes the time's last four bits. */
export function addTimeRecord(store: HitStore, event: number, plane: number, timeNs: number): void {
  time[0] = timeNs;
  store.addLaidOut(event, timeWords[1], (timeWords[0] & ~PLANE_BITS) | plane);
}

export function timeOfRecord(words: Uint32Array, slot: number): number {
  timeWords[1] = words[4 * slot + 2];
  timeWords[0] = words[4 * slot + 3] & ~PLANE_BITS;
  return time[0];
}

/** The twins of hits that have no times. */
export function* withoutTimes(hits: Blocks): Generator<Records, void> {
  time[0] = NaN;
  const notANumber = timeWords[1];
  for (const block of hits) {
    for (let slot = 0; slot < block.count; slot++) block.words[4 * slot + 2] = notANumber;
    yield block;
  }
}

/** Goes through blocks one record at a time. */
export class RecordCursor {
  /** Undefined after the last record. */
  block: Records | undefined;
  slot = 0;
  private readonly blocks: Iterator<Records>;

  constructor(blocks: Blocks) {
    this.blocks = blocks[Symbol.iterator]();
    this.nextBlock();
  }

  advance(): void {
    if (++this.slot === this.block!.count) this.nextBlock();
  }

  private nextBlock(): void {
    const next = this.blocks.next();
    this.block = next.done ? undefined : next.value;
    this.slot = 0;
  }
}
