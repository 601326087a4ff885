import type { BuildingThread, Job } from './building-threads.js';
import { FrameCutter } from './frame-cutter.js';
import { emptyFrameList, type FrameList, prepareFrameList } from './frame-list.js';
import type { KnownGaps } from './known-gaps.js';
import type { PacketStore, Stretch } from './packet-store.js';
import type { BuildingRules, Readout } from './rules.js';
import { type BuiltStretch, StretchBuilder } from './stretch-builder.js';
import { TimedHits } from './timed-hits.js';

/** So that a thread has its next stretch at hand. */
const JOBS_PER_THREAD = 2;
/** Stretches that may wait for each thread before the source is held back: enough while the threads warm up. */
const WAITING_PER_THREAD = 2;

/**
 * Has the store's stretches built, on threads if there are any, and joins them in order. The frames at each seam are
 * cut here from both sides' hits, so they are the same wherever the stretches end.
 */
export class FrameStream {
  lateHits = 0;
  impossibleHits = 0;
  /** No frame starts before this cell but those that `next` has at hand. */
  joinedCell = -Infinity;
  private readonly jobs: { stretch: Stretch; result: Job }[] = [];
  private readonly ready: FrameList[] = [];
  private readonly spareLists: FrameList[] = [];
  private readonly builder = new StretchBuilder(false);
  private readonly seam = new TimedHits();
  private readonly cutter = new FrameCutter();
  private readonly seamLists = [emptyFrameList(), emptyFrameList()];
  private jobsSent = 0;

  constructor(
    private readonly rules: BuildingRules,
    private readonly store: PacketStore,
    private readonly gaps: KnownGaps,
    private readonly threads: BuildingThread[],
    private readonly readout: Readout | undefined,
  ) {}

  /** No thread has a second stretch waiting. */
  get isKeepingUp(): boolean {
    return this.jobs.length <= this.threads.length;
  }

  /** The next frames, to be given back. It waits for them if `mustWait`, or if too many stretches are waiting. */
  next(mustWait: boolean): FrameList | undefined {
    const { jobs, ready, threads } = this;
    const { stretches } = this.store;
    while (ready.length === 0) {
      while (stretches.length > 0 && jobs.length < Math.max(1, JOBS_PER_THREAD * threads.length)) {
        const [stretch] = stretches.splice(0, 1);
        jobs.push({ stretch, result: this.start(stretch) });
      }
      const built =
        jobs.length > 0 && jobs[0].result(mustWait || stretches.length > WAITING_PER_THREAD * threads.length);
      if (!built) return undefined;
      this.join(jobs.splice(0, 1)[0].stretch, built);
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

  private start({ blocks, firstCell, endCell, isSmall }: Stretch): Job {
    const { rules, threads } = this;
    const noiseGaps = this.gaps.takeForNoise(endCell);
    const task = { blocks, firstCell, endCell, noiseGaps, list: this.spareLists.pop() ?? emptyFrameList() };
    if (threads.length > 0 && !isSmall) return threads[this.jobsSent++ % threads.length].start(rules, task);
    const built = this.builder.build(rules, task);
    return () => built;
  }

  private join(stretch: Stretch, built: BuiltStretch): void {
    const { endCell } = stretch;
    const { seam } = this;
    const { head, tail, list, referenceCounts, quietCounts } = built;
    this.store.recycle(stretch);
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
    prepareFrameList(list, seam.length, false);
    seam.dropFirst(this.cutter.cut(this.rules, seam, 0, seam.length, completeCell, list));
    if (list.frameCount > 0) this.ready.push(list);
  }
}

function addCounts(counts: ArrayLike<number>, histograms: Float64Array[] = []): void {
  let at = 0;
  for (const bins of histograms) for (let bin = 0; bin < bins.length; bin++) bins[bin] += counts[at++];
}
