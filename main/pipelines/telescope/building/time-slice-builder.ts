import { MupixUnpacker } from '../../../formats/mupix/unpacker.js';
import type { Spans } from '../../../formats/spans.js';
import { QuietHits } from './quiet-hits.js';
import { TimeReference } from './time-reference.js';
import { FrameCutter } from './frame-cutter.js';
import { closeUp, type FrameList, prepareFrameList } from './frame-list.js';
import { DECODED, HELD } from './packet-block.js';
import { HitChecker } from './hit-checker.js';
import type { BuildingRules } from './rules.js';
import { TimeSorter } from './time-sorter.js';
import { type HitRun, TimedHits } from './timed-hits.js';

export interface TimeSliceTask {
  /** The used parts of `PacketBlock`s. */
  blocks: Float64Array[];
  firstCell: number;
  endCell: number;
  /** By layer, the cells of this time slice in which noise cannot be measured. */
  noiseGaps: Spans[] | undefined;
  /** Memory to use again. */
  list: FrameList;
}

export interface BuiltTimeSlice {
  /** The hits before the first pause and after the last, whose frames may reach into other time slices. */
  head: HitRun;
  /** Undefined if the hits never pause; all are then in the head. */
  tail: HitRun | undefined;
  /** The frames in between. */
  list: FrameList;
  lateHits: number;
  impossibleHits: number;
  /** The time-reference histograms, plane after plane. */
  referenceCounts: Uint32Array | undefined;
  quietCounts: Float64Array | undefined;
}

/** Unpacks, checks, sorts and cuts one time slice. It keeps nothing but memory from one to the next. */
export class TimeSliceBuilder {
  private readonly sorter = new TimeSorter();
  private readonly sorted = new TimedHits();
  private readonly checker = new HitChecker(this.sorter.unsorted);
  private readonly cutter = new FrameCutter();
  private readonly reference = new TimeReference();
  private readonly quiet = new QuietHits();
  private unpacker: MupixUnpacker | undefined;

  constructor(private readonly isShared: boolean) {}

  build(rules: BuildingRules, task: TimeSliceTask): BuiltTimeSlice {
    const { sorted } = this;
    const { list } = task;
    const refused = this.sortHits(rules, task);
    const { cells, length } = sorted;
    const referenceCounts = this.reference.pair(rules, sorted);
    const quietCounts = rules.hasTimeReference
      ? this.quiet.count(rules, sorted, task.firstCell, task.endCell, task.noiseGaps)
      : undefined;

    let headEnd = Math.min(1, length);
    while (headEnd < length && cells[headEnd] - cells[headEnd - 1] <= rules.joiningCells) headEnd++;
    let tailFirst = Math.max(headEnd, length - 1);
    while (tailFirst > headEnd && cells[tailFirst] - cells[tailFirst - 1] <= rules.joiningCells) tailFirst--;
    prepareFrameList(list, tailFirst - headEnd, this.isShared);
    this.cutter.cut(rules, sorted, headEnd, tailFirst, Infinity, list);
    closeUp(list);
    const tail = headEnd < length ? sorted.slice(tailFirst, length) : undefined;
    return { head: sorted.slice(0, headEnd), tail, list, referenceCounts, quietCounts, ...refused };
  }

  private sortHits(rules: BuildingRules, task: TimeSliceTask): Pick<BuiltTimeSlice, 'lateHits' | 'impossibleHits'> {
    const { checker } = this;
    const { blocks, firstCell, endCell } = task;
    const refused = { lateHits: 0, impossibleHits: 0 };
    let [earliestCell, latestCell] = [Infinity, -Infinity];
    checker.firstTicks = firstCell * rules.cellTicks;
    checker.endTicks = endCell * rules.cellTicks;
    for (const packets of blocks) {
      for (let at = 0; at < packets.length; at = packets[at + HELD.next] | 0) {
        if (packets[at + HELD.firstCell] >= endCell || packets[at + HELD.lastCell] < firstCell) continue;
        if (!this.read(rules, packets, at)) continue;
        earliestCell = Math.min(earliestCell, packets[at + HELD.firstCell]);
        latestCell = Math.max(latestCell, packets[at + HELD.lastCell]);
        // Several time slices may read a packet; the first counts what is wrong with it.
        if (packets[at + HELD.firstCell] < firstCell) continue;
        refused.lateHits += checker.lateHits;
        refused.impossibleHits += checker.impossibleHits;
      }
    }
    this.sorter.sort(Math.max(firstCell, earliestCell), Math.min(endCell, latestCell + 1), this.sorted);
    return refused;
  }

  /** False if the packet is the scintillators'. */
  private read(rules: BuildingRules, packets: Float64Array, at: number): boolean {
    const { checker } = this;
    const { buffer } = packets;
    const source = packets[at + HELD.source] | 0;
    const hits = packets[at + HELD.hits] | 0;
    const contentAt = 8 * (at + HELD.size);
    checker.watermarkTicks = packets[at + HELD.watermarkTicks];
    if (source === DECODED) {
      const words = new Uint32Array(buffer, contentAt, 4 * hits);
      checker.add(rules, new Float64Array(buffer, contentAt, 2 * hits), words, hits);
      return true;
    }
    const unpacker = (this.unpacker ??= new MupixUnpacker());
    unpacker.unpack(new DataView(buffer, contentAt, packets[at + HELD.bytes]), hits, source, rules.layouts[source]);
    const isPlane = source < rules.layouts.length - 1;
    if (isPlane) checker.add(rules, unpacker.times, unpacker.words, hits);
    else for (const user of [this.reference, this.quiet]) user.addScintillators(unpacker, hits, checker.watermarkTicks);
    return isPlane;
  }
}
