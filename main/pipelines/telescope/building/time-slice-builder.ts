import { MupixUnpacker } from '../../../formats/mupix/unpacker.js';
import { countUpTo, type Spans } from '../../../formats/spans.js';
import { QuietHits } from './quiet-hits.js';
import { TimeReference } from './time-reference.js';
import { FrameCutter } from './frame-cutter.js';
import { clearFrameList, type FrameList, makeRoom } from './frame-list.js';
import { DECODED, HELD } from './packet-block.js';
import { HitChecker } from './hit-checker.js';
import type { BuildingRules } from './rules.js';
import { TimeSorter } from './time-sorter.js';
import { type HitRun, TimedHits } from './timed-hits.js';

/** A time slice is sorted and cut in parts of about this many hits, which stay in the cache from step to step. */
const PART_HITS = 2 ** 13;
/** A first guess at a list's size, which spares it growing step by step. */
const USUAL_HITS_PER_FRAME = 4;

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

/** A packet with hits of the time slice. */
interface SlicePacket {
  doubles: Float64Array;
  words: Uint32Array;
  /** Of its `HELD` fields. */
  at: number;
}

/** Unpacks, checks, sorts and cuts one time slice. It keeps nothing but memory from one to the next. */
export class TimeSliceBuilder {
  private readonly sorter = new TimeSorter();
  private readonly sorted = new TimedHits();
  private readonly checker = new HitChecker(this.sorter.unsorted);
  private readonly cutter: FrameCutter;
  private readonly reference = new TimeReference();
  private readonly quiet = new QuietHits();
  private unpacker: MupixUnpacker | undefined;
  private head: HitRun | undefined;

  constructor(private readonly isShared: boolean) {
    this.cutter = new FrameCutter(isShared);
  }

  build(rules: BuildingRules, task: TimeSliceTask): BuiltTimeSlice {
    const { checker, sorter, sorted } = this;
    const { unsorted } = sorter;
    const { list, firstCell, endCell, noiseGaps } = task;
    const packets = this.listPackets(rules, task);
    const earliestCells = earliestFromEach(packets);
    const hits = packets.reduce((sum, { doubles, at }) => sum + doubles[at + HELD.hits], 0);
    clearFrameList(list);
    makeRoom(list, hits, Math.ceil(hits / USUAL_HITS_PER_FRAME), this.isShared);
    checker.firstTicks = firstCell * rules.cellTicks;
    checker.endTicks = endCell * rules.cellTicks;
    this.head = undefined;

    const refused = { lateHits: 0, impossibleHits: 0 };
    let [fromCell, toCell] = [Math.max(firstCell, earliestCells[0]), -Infinity];
    let partHits = PART_HITS;
    for (let packet = 0; packet < packets.length; packet++) {
      if (unsorted.length >= partHits) {
        sorter.sort(fromCell, toCell, sorted);
        const pause = this.cutPart(rules, task, earliestCells[packet]);
        this.countTimes(rules, task, pause);
        if (pause > 0) fromCell = sorted.cells[pause];
        unsorted.append(sorted.view(pause, sorted.length));
        // Where much has to wait, sorting it again and again must not take over.
        partHits = unsorted.length + Math.max(PART_HITS, 2 * unsorted.length);
      }
      const { doubles, at } = packets[packet];
      this.readHits(rules, packets[packet]);
      toCell = Math.min(endCell, Math.max(toCell, doubles[at + HELD.lastCell] + 1));
      // Several time slices may read a packet; the first counts what is wrong with it.
      if (doubles[at + HELD.firstCell] < firstCell) continue;
      refused.lateHits += checker.lateHits;
      refused.impossibleHits += checker.impossibleHits;
    }
    sorter.sort(fromCell, toCell, sorted);
    const rest = sorted.slice(this.cutPart(rules, task, Infinity), sorted.length);
    this.countTimes(rules, task, sorted.length);
    this.cutter.finish(list);
    const referenceCounts = this.reference.take(rules);
    const quietCounts = rules.hasTimeReference ? this.quiet.take(rules, firstCell, endCell, noiseGaps) : undefined;
    return { head: this.head ?? rest, tail: this.head && rest, list, referenceCounts, quietCounts, ...refused };
  }

  /** The planes' packets, in order of arrival. The scintillators' are read at once, since every part needs them. */
  private listPackets(rules: BuildingRules, { blocks, firstCell, endCell }: TimeSliceTask): SlicePacket[] {
    const packets: SlicePacket[] = [];
    for (const doubles of blocks) {
      const words = new Uint32Array(doubles.buffer);
      for (let at = 0; at < doubles.length; at = doubles[at + HELD.next] | 0) {
        if (doubles[at + HELD.firstCell] >= endCell || doubles[at + HELD.lastCell] < firstCell) continue;
        const source = doubles[at + HELD.source];
        if (source === DECODED || source < rules.layouts.length - 1) packets.push({ doubles, words, at });
        else this.readScintillators(rules, doubles, at);
      }
    }
    return packets;
  }

  private readScintillators({ layouts }: BuildingRules, doubles: Float64Array, at: number): void {
    const unpacker = (this.unpacker ??= new MupixUnpacker());
    const [source, hits] = [layouts.length - 1, doubles[at + HELD.hits] | 0];
    const packet = new DataView(doubles.buffer, 8 * (at + HELD.size), doubles[at + HELD.bytes]);
    unpacker.unpack(packet, hits, source, layouts[source]);
    this.reference.addScintillators(unpacker, hits, doubles[at + HELD.watermarkTicks]);
    this.quiet.addScintillators(unpacker, hits, doubles[at + HELD.watermarkTicks]);
  }

  private readHits(rules: BuildingRules, { doubles, words, at }: SlicePacket): void {
    const { checker } = this;
    const source = doubles[at + HELD.source] | 0;
    const first = 2 * (at + HELD.size);
    const end = first + (doubles[at + HELD.bytes] >> 2);
    checker.watermarkTicks = doubles[at + HELD.watermarkTicks];
    if (source !== DECODED) checker.addPacked(rules, words, first, end, source);
    else checker.add(rules, doubles.subarray(first / 2), words.subarray(first), doubles[at + HELD.hits] | 0);
  }

  /**
   * Cuts the sorted hits up to their last pause that no hit from `completeCell` on can fill. Returns the first hit after
   * that pause, or 0 if there is none.
   */
  private cutPart(rules: BuildingRules, { list }: TimeSliceTask, completeCell: number): number {
    const { sorted } = this;
    const { cells, length } = sorted;
    const isAfterPause = (hit: number): boolean => cells[hit] - cells[hit - 1] > rules.joiningCells;
    let pause = countUpTo(cells, completeCell, length) - 1;
    while (pause > 0 && !isAfterPause(pause)) pause--;
    if (pause <= 0) return 0;
    let first = 0;
    if (!this.head) {
      for (first = 1; !isAfterPause(first);) first++;
      this.head = sorted.slice(0, first);
    }
    this.cutter.cut(rules, sorted, first, pause, Infinity, list);
    return pause;
  }

  /** Holds the first sorted hits against the scintillators. */
  private countTimes(rules: BuildingRules, { noiseGaps }: TimeSliceTask, hits: number): void {
    if (!rules.hasTimeReference) return;
    this.reference.pair(rules, this.sorted, hits);
    this.quiet.count(rules, this.sorted, hits, noiseGaps);
  }
}

/** For each packet, the earliest cell in which it or a later one may have a hit. */
function earliestFromEach(packets: SlicePacket[]): Float64Array {
  const cells = new Float64Array(packets.length + 1).fill(Infinity);
  for (let packet = packets.length - 1; packet >= 0; packet--) {
    const { doubles, at } = packets[packet];
    cells[packet] = Math.min(cells[packet + 1], doubles[at + HELD.firstCell]);
  }
  return cells;
}
