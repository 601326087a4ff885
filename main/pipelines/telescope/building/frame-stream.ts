import type { BuildingThread, Job } from './building-threads.js';
import { FrameCutter } from './frame-cutter.js';
import { emptyFrameList, type FrameList, prepareFrameList } from './frame-list.js';
import type { HitQueue, Stretch } from './hit-queue.js';
import type { BuildingRules, Readout } from './rules.js';
import { type BuiltStretch, StretchBuilder } from './stretch-builder.js';
import { TimedHits } from './timed-hits.js';

/** So that a thread has its next stretch at hand. */
const JOBS_PER_THREAD = 2;
/** Fewer are built sooner than they are sent to a thread. */
const MIN_THREAD_HITS = 1024;

/**
 * Has the queue's stretches built, on threads if there are any, and joins them in order. The frames at each seam are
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
  private builtList: FrameList | undefined;
  private jobsSent = 0;

  constructor(
    private readonly rules: BuildingRules,
    private readonly queue: HitQueue,
    private readonly threads: BuildingThread[],
    private readonly readout: Readout | undefined,
  ) {}

  /**
   * The next frames, valid until the next call. It waits for them if `mustWait`, or if the threads cannot take the
   * stretches that are queued, which holds the source back.
   */
  next(mustWait: boolean): FrameList | undefined {
    const { jobs, queue, ready } = this;
    while (ready.length === 0) {
      if (this.builtList) this.spareLists.push(this.builtList);
      this.builtList = undefined;
      while (queue.stretches.length > 0 && jobs.length < Math.max(1, JOBS_PER_THREAD * this.threads.length)) {
        const [stretch] = queue.stretches.splice(0, 1);
        jobs.push({ stretch, result: this.start(stretch) });
      }
      const built = jobs.length > 0 && jobs[0].result(mustWait || queue.stretches.length > 0);
      if (!built) return undefined;
      this.join(jobs.splice(0, 1)[0].stretch, built);
    }
    return ready.shift();
  }

  private start({ packets, firstCell, endCell, hits }: Stretch): Job {
    const { rules, threads } = this;
    const list = this.spareLists.pop() ?? emptyFrameList();
    const task = { packets: packets.doubles.subarray(0, packets.end), firstCell, endCell, list };
    if (threads.length > 0 && hits >= MIN_THREAD_HITS)
      return threads[this.jobsSent++ % threads.length].start(rules, task);
    const built = this.builder.build(rules, task);
    return () => built;
  }

  private join({ packets, endCell, isLastReader }: Stretch, built: BuiltStretch): void {
    const { seam } = this;
    const { head, tail, list, referenceCounts, quietCounts } = built;
    if (isLastReader) this.queue.recycle(packets);
    this.lateHits += built.lateHits;
    this.impossibleHits += built.impossibleHits;
    if (referenceCounts) addCounts(referenceCounts, this.readout?.referenceBins);
    if (quietCounts) addCounts(quietCounts, this.readout?.quietBins);
    this.builtList = list;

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
