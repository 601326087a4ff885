import { chargeOf, PLANE_BITS } from '../../hit-packet.js';
import type { DataSource } from '../../sources/data-source.js';
import { Records } from '../../sources/record-store.js';
import { FOUND_PLANE_BITS } from '../hit-collector.js';

/** So many go to disk without another copy. */
const BLOCK_HITS = 2 ** 15;

/** Gathers a source's hits into blocks, which it takes far quicker than single hits. */
export class SourceWriter {
  private readonly block: Records;

  constructor(
    readonly source: DataSource,
    private readonly hasGeometry: boolean,
  ) {
    this.block = new Records(hasGeometry ? BLOCK_HITS : 1);
  }

  /** Gives the hits the number `trigger`; if that is NaN, their own times plus `shiftNs`. */
  add({ doubles, words }: Records, first: number, end: number, trigger: number, shiftNs = 0): void {
    const { block } = this;
    const { doubles: clocks, words: target, capacity } = block;
    const isTimed = Number.isNaN(trigger);
    for (let from = first; from < end;) {
      let to = block.count;
      for (const last = Math.min(end, from + capacity - to); from < last; from++, to++) {
        clocks[2 * to] = isTimed ? doubles[2 * from] + shiftNs : trigger;
        target[4 * to + 2] = words[4 * from + 2];
        target[4 * to + 3] = words[4 * from + 3];
      }
      block.count = to;
      if (to === capacity) this.flush();
    }
  }

  /** Keeps the own times, plus `shiftNs`, of the hits that are added next. */
  addTimes({ doubles, words }: Records, first: number, end: number, shiftNs: number): void {
    if (!this.hasGeometry) return;
    const { source } = this;
    for (let from = first, hit = source.hits.count + this.block.count; from < end; from++, hit++) {
      source.addHitTime(hit, words[4 * from + 3] & PLANE_BITS, doubles[2 * from] + shiftNs);
    }
  }

  flush(): void {
    const { block, source } = this;
    const { doubles, words } = block;
    if (this.hasGeometry) source.hits.append(block);
    else if (block.count > 0) {
      source.hits.add(
        words[3] & FOUND_PLANE_BITS,
        words[2] >>> 16,
        words[2] & 0xffff,
        chargeOf(words[3] & ~FOUND_PLANE_BITS),
        doubles[0],
      );
    }
    block.count = 0;
  }
}
