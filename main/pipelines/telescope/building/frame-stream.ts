import type { BuildingThread, Job } from './building-threads.js';
import { FrameCutter } from './frame-cutter.js';
import { clearFrameList, emptyFrameList, type FrameList } from './frame-list.js';
import type { KnownGaps } from './known-gaps.js';
import type { PacketStore, TimeSlice } from './packet-store.js';
import type { BuildingRules, Readout } from './rules.js';
import { type BuiltTimeSlice, TimeSliceBuilder } from './time-slice-builder.js';
import { TimedHits } from './timed-hits.js';

/** So that a thread has its next time slice at hand. */
const JOBS_PER_THREAD = 2;
/** Time slices that may wait for each thread before the source is held back: enough while the threads warm up. */
const WAITING_PER_THREAD = 2;

/** Like the threads, their lists serve one run after another: fresh pages would slow each run's start. */
const sharedSpares: FrameList[] = [];

/**
 * Has the store's time slices built, on threads if there are any, and joins them in order. The frames at each seam are
 * cut here from both sides' hits, so they are the same wherever the time slices end.
 */
export class FrameStream {
  lateHits = 0;
  impossibleHits = 0;
  /** No frame starts before this cell but those that `next` has at hand. */
  joinedCell = -Infinity;
  private readonly jobs: { slice: TimeSlice; result: Job }[] = [];
  private readonly ready: FrameList[] = [];
  private readonly spareLists: FrameList[];
  private readonly builder = new TimeSliceBuilder(false);
  private readonly seam = new TimedHits();
  private readonly cutter = new FrameCutter(false);
  private readonly seamLists = [emptyFrameList(), emptyFrameList()];
  private jobsSent = 0;

  constructor(
    private readonly rules: BuildingRules,
    private readonly store: PacketStore,
    private readonly gaps: KnownGaps,
    private readonly threads: BuildingThread[],
    private readonly readout: Readout | undefined,
  ) {
    this.spareLists = threads.length > 0 ? sharedSpares : [];
  }

  /** That of the lists which earlier runs have left. */
  get memories(): ArrayBufferLike[] {
    return this.spareLists.map(({ words }) => words.buffer).filter((memory) => memory instanceof SharedArrayBuffer);
  }

  /** No thread has a second time slice waiting. */
  get isKeepingUp(): boolean {
    return this.jobs.length <= this.threads.length;
  }

  /** The next frames, to be given back. It waits for them if `mustWait`, or if too many time slices are waiting. */
  next(mustWait: boolean): FrameList | undefined {
    const { jobs, ready, threads } = this;
    const { slices } = this.store;
    while (ready.length === 0) {
      while (slices.length > 0 && jobs.length < Math.max(1, JOBS_PER_THREAD * threads.length)) {
        const [slice] = slices.splice(0, 1);
        jobs.push({ slice, result: this.start(slice) });
      }
      const built = jobs.length > 0 && jobs[0].result(mustWait || slices.length > WAITING_PER_THREAD * threads.length);
      if (!built) return undefined;
      this.join(jobs.splice(0, 1)[0].slice, built);
    }
    this.gaps.mark(ready[0]);
    return ready.shift();
  }

  giveBack(list: FrameList): void {
    if (!this.seamLists.includes(list)) this.spareLists.push(list);
  }

  /** Whether it stays as it is until it is given back. Otherwise it is valid only until the next call of `next`. */
  canLend(list: FrameList): boolean {
    return this.threads.length > 0 && !this.seamLists.includes(list);
  }

  private start({ blocks, firstCell, endCell, isSmall }: TimeSlice): Job {
    const { rules, threads } = this;
    const noiseGaps = this.gaps.takeForNoise(endCell);
    const task = { blocks, firstCell, endCell, noiseGaps, list: this.spareLists.pop() ?? emptyFrameList() };
    if (threads.length > 0 && !isSmall) return threads[this.jobsSent++ % threads.length].start(rules, task);
    const built = this.builder.build(rules, task);
    return () => built;
  }

  private join(slice: TimeSlice, built: BuiltTimeSlice): void {
    const { endCell } = slice;
    const { seam } = this;
    const { head, tail, list, referenceCounts, quietCounts } = built;
    this.store.recycle(slice);
    this.lateHits += built.lateHits;
    this.impossibleHits += built.impossibleHits;
    if (referenceCounts) addCounts(referenceCounts, this.readout?.referenceBins);
    if (quietCounts) addCounts(quietCounts, this.readout?.quietBins);
    if (list.frameCount === 0) this.giveBack(list);

    seam.append(head);
    if (tail) {
      this.cutSeam(Infinity, this.seamLists[0]);
      if (list.frameCount > 0) this.ready.push(list);
      seam.append(tail);
    }
    this.cutSeam(endCell, this.seamLists[1]);
    this.joinedCell = seam.length > 0 ? seam.cells[0] : endCell;
  }

  private cutSeam(completeCell: number, list: FrameList): void {
    const { seam } = this;
    clearFrameList(list);
    seam.dropFirst(this.cutter.cut(this.rules, seam, 0, seam.length, completeCell, list));
    this.cutter.finish(list);
    if (list.frameCount > 0) this.ready.push(list);
  }
}

function addCounts(counts: ArrayLike<number>, histograms: Float64Array[] = []): void {
  let at = 0;
  for (const bins of histograms) for (let bin = 0; bin < bins.length; bin++) bins[bin] += counts[at++];
}
