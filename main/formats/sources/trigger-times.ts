import { InputError } from '../../../common/text/errors.js';
import type { Gap } from '../gap-packet.js';
import { PLANE_BITS } from '../hit-packet.js';
import type { DataSource } from './data-source.js';
import { HitStore } from './hit-store.js';
import { type PlaneGroup } from './plane-group.js';
import { RecordLog } from './record-log.js';
import { BLOCK_RECORDS, Records } from './record-store.js';

/** More times that go back are another run's, not corrupt ones. */
const MAX_DISORDERED_SHARE = 0.01;

/** When each trigger came. It joins the sources that have only times to those that have only trigger numbers. */
export class TriggerTimes {
  /** Keys are times, and values trigger numbers. Both rise. */
  private readonly log = new RecordLog(true);

  /** The offsets are added to the source's trigger numbers and times. */
  constructor(
    readonly source: DataSource,
    triggerOffset: number,
    timeOffsetNs: number,
  ) {
    const { triggerTimes, path } = source;
    const { log } = this;
    let [heldNs, heldTrigger, lastTrigger] = [NaN, NaN, -Infinity];
    const keepHeld = (): void => {
      if (!(heldNs >= log.lastKey && heldTrigger > lastTrigger)) return;
      const { doubles, count } = log.push(heldNs);
      doubles[2 * count - 1] = lastTrigger = heldTrigger;
    };
    for (const { doubles, count } of triggerTimes.blocks()) {
      for (let at = 0; at < 2 * count; at += 2) {
        const timeNs = doubles[at] + timeOffsetNs;
        // One corrupt time far ahead must not shut out every later trigger.
        if (timeNs >= heldNs || timeNs < log.lastKey) keepHeld();
        [heldNs, heldTrigger] = [timeNs, doubles[at + 1] + triggerOffset];
      }
    }
    keepHeld();
    const lost = triggerTimes.count - log.count;
    if (lost <= Math.max(1, MAX_DISORDERED_SHARE * triggerTimes.count)) return;
    this.close();
    const problem = `the times of ${lost} triggers go back, so hits cannot be joined to them by time`;
    throw new InputError(path, problem, 'Give the files of one run at a time');
  }

  /** Each trigger as a hit of this plane, at its time. */
  *asHits(plane: number): Generator<Records, void> {
    const { log } = this;
    const block = new Records(BLOCK_RECORDS);
    for (let first = 0; first < log.count; first += block.capacity) {
      block.count = Math.min(block.capacity, log.count - first);
      for (let at = 0; at < block.count; at++) {
        block.doubles[2 * at] = log.key(first + at);
        block.words[4 * at + 3] = plane;
      }
      yield block;
    }
  }

  /** Gives each hit to every trigger within `toleranceNs` of it, and tells `onHit` of each. The caller closes the store. */
  assign(
    group: PlaneGroup,
    toleranceNs: number,
    onHit: (trigger: number, plane: number, afterTriggerNs: number) => void,
  ): { hits: HitStore; unassigned: number } {
    const { log } = this;
    const hits = new HitStore();
    let [next, unassigned] = [0, 0];
    for (const block of group.blocks()) {
      for (let at = 0; at < block.count; at++) {
        const timeNs = block.doubles[2 * at];
        while (next < log.count && log.key(next) < timeNs - toleranceNs) next++;
        let trigger = next;
        for (; trigger < log.count && log.key(trigger) <= timeNs + toleranceNs; trigger++) {
          hits.addLaidOut(log.value(trigger), block.words[4 * at + 2], block.words[4 * at + 3]);
          onHit(log.value(trigger), block.words[4 * at + 3] & PLANE_BITS, timeNs - log.key(trigger));
        }
        if (trigger === next) unassigned++;
      }
    }
    return { hits, unassigned };
  }

  /** The first trigger from this time on. */
  triggerFrom(timeNs: number): number {
    const { log } = this;
    if (!Number.isFinite(timeNs)) return timeNs;
    const index = log.indexOf(timeNs);
    return index < log.count ? log.value(index) : log.value(log.count - 1) + 1;
  }

  gapOf([plane, fromNs, toNs]: Gap, toleranceNs: number): Gap {
    return [plane, this.triggerFrom(fromNs - toleranceNs), this.triggerFrom(toNs + toleranceNs)];
  }

  close(): void {
    this.log.close();
  }
}
