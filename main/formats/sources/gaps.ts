import type { Gap } from '../gap-packet.js';
import { type Blocks, RecordStore } from './record-store.js';
import { SortedRecords } from './sorting.js';

const HELD_GAPS = 2 ** 15;

/** A producer that skips every other trigger has as many gaps as events, so they are changed as they are read. */
export function changedGaps(lists: Iterable<Gap>[], change = (gap: Gap): Gap[] => [gap]): Iterable<Gap> {
  return {
    *[Symbol.iterator]() {
      for (const list of lists) for (const gap of list) yield* change(gap);
    },
  };
}

function* gapsIn(plane: number, blocks: Blocks): Generator<Gap, void> {
  for (const { doubles, count } of blocks) {
    for (let at = 0; at < count; at++) yield [plane, doubles[2 * at], doubles[2 * at + 1]];
  }
}

/** Keeps gaps in memory that does not grow with them. */
export class GapStore implements Iterable<Gap> {
  private readonly byPlane = new Map<number, RecordStore>();
  private sorted: [plane: number, SortedRecords][] | undefined;

  push([plane, from, to]: Gap): void {
    if (!this.byPlane.has(plane)) this.byPlane.set(plane, new RecordStore(HELD_GAPS));
    const { doubles, count } = this.byPlane.get(plane)!.extend();
    doubles[2 * count - 2] = from;
    doubles[2 * count - 1] = to;
  }

  *[Symbol.iterator](): Generator<Gap, void> {
    for (const [plane, store] of this.byPlane) yield* gapsIn(plane, store.blocks());
  }

  /** Each plane's, by their starts. None may be added afterwards. */
  inOrder(): Iterator<Gap, void>[] {
    this.sorted ??= [...this.byPlane].map(([plane, store]) => [plane, new SortedRecords(store, HELD_GAPS)]);
    return this.sorted.map(([plane, sorted]) => gapsIn(plane, sorted.blocks()));
  }

  close(): void {
    for (const [, store] of [...this.byPlane, ...(this.sorted ?? [])]) store.close();
  }
}
