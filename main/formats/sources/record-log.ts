import { countUpTo } from '../spans.js';
import { RECORD_BYTES, Records } from './record-store.js';
import { SpillFile } from './spill-file.js';

const PAGE_BITS = 12;
const PAGE_RECORDS = 1 << PAGE_BITS;
export const SLOT_MASK = PAGE_RECORDS - 1;
const HELD_PAGES = 64;
const NEAR_RECORDS = 31;

function firstSlot(doubles: Float64Array, key: number, from: number, to: number): number {
  let slot = from;
  for (let end = to; slot < end;) {
    const middle = (slot + end) >> 1;
    if (doubles[2 * middle] < key) slot = middle + 1;
    else end = middle;
  }
  return slot;
}

/** Records in the order of their keys, which are looked up by index or by key. Only a few megabytes stay in memory. */
export class RecordLog {
  count = 0;
  /** The earliest record that can still be read. */
  first = 0;
  lastKey = -Infinity;
  private readonly pages: (Records | undefined)[] = [];
  private readonly firstKeys: number[] = [];
  /** Full pages in memory, oldest first. */
  private readonly held: number[] = [];
  private spill: SpillFile | undefined;
  private spilledPages = 0;

  /** What leaves the memory goes to disk, or is forgotten. */
  constructor(private readonly keepsAll: boolean) {}

  /** Counts one more record, and gives the page in which it is the last. */
  push(key: number): Records {
    const { pages } = this;
    if (this.count++ % PAGE_RECORDS === 0) {
      pages.push(pages.length > 0 ? this.hold(pages.length - 1) : new Records(PAGE_RECORDS));
      this.firstKeys.push(key);
    }
    const page = pages[pages.length - 1]!;
    page.doubles[2 * page.count++] = this.lastKey = key;
    return page;
  }

  key(index: number): number {
    return this.pageOf(index).doubles[2 * (index & SLOT_MASK)];
  }

  /** The rest of a record as one float64. */
  value(index: number): number {
    return this.pageOf(index).doubles[2 * (index & SLOT_MASK) + 1];
  }

  /** Or as two float32. */
  float(index: number, which: number): number {
    return this.pageOf(index).floats[4 * (index & SLOT_MASK) + 2 + which];
  }

  /** Of the first record whose key is at least `key`; `count` if there is none. It is quick around `near`. */
  indexOf(key: number, near = -1): number {
    if (key > this.lastKey) return this.count;
    if (near >= this.first && near < this.count) {
      const { doubles, count } = this.pageOf(near);
      const slot = near & SLOT_MASK;
      const low = Math.max(0, slot - NEAR_RECORDS);
      const high = Math.min(count - 1, slot + NEAR_RECORDS);
      if (doubles[2 * low] < key && doubles[2 * high] >= key) return near - slot + firstSlot(doubles, key, low, high);
    }
    const firstPage = this.first / PAGE_RECORDS;
    let page = Math.max(firstPage, countUpTo(this.firstKeys, key) - 1);
    while (page > firstPage && this.firstKeys[page] >= key) page--;
    const start = page * PAGE_RECORDS;
    const { doubles, count } = this.pageOf(start);
    return start + firstSlot(doubles, key, 0, count);
  }

  close(): void {
    this.spill?.close();
    this.spill = undefined;
  }

  protected pageOf(index: number): Records {
    const number = Math.floor(index / PAGE_RECORDS);
    return this.pages[number] ?? this.load(number);
  }

  private load(number: number): Records {
    const page = (this.pages[number] = this.hold(number));
    page.count = PAGE_RECORDS;
    this.spill!.read(page.bytes, number * PAGE_RECORDS * RECORD_BYTES);
    return page;
  }

  /** Counts a page as held, and gives empty memory: that of the oldest page, if there are too many. */
  private hold(number: number): Records {
    if (this.held.push(number) <= HELD_PAGES) return new Records(PAGE_RECORDS);
    const oldest = this.held.shift()!;
    const page = this.pages[oldest]!;
    this.pages[oldest] = undefined;
    if (!this.keepsAll) this.first = (oldest + 1) * PAGE_RECORDS;
    else if (oldest === this.spilledPages) {
      (this.spill ??= new SpillFile()).append(page.bytes);
      this.spilledPages++;
    }
    page.count = 0;
    return page;
  }
}
