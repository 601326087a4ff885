import type { BackendIdentity } from '../../../../common/trigger/trigger.js';
import type { Backend, BatchWork, Kernels } from '../backend.js';
import { PoolMember } from './pool-member.js';

/** A back end on threads of its own, which leaves the trigger's thread to build events. */
export class PooledBackend implements Backend {
  readonly parallelBatches: number;
  readonly readsInPlace: boolean;
  private readonly members: PoolMember[];
  private loaded: { totals: Float64Array; drained: Float64Array[] } | undefined;
  private isDisposed = false;
  /** Those that have had a batch since the last drain. */
  private readonly undrained = new Set<PoolMember>();

  /** `identity` is that of a back end which this process has opened already. */
  constructor(
    readonly identity: BackendIdentity,
    workers: number,
  ) {
    this.members = Array.from({ length: workers }, () => new PoolMember(identity.api));
    // A failure comes up again in `load`.
    for (const { opened } of this.members) opened.catch(() => undefined);
    this.readsInPlace = identity.kind === 'gpu';
    // With two to each worker, none waits for its next.
    this.parallelBatches = identity.kind === 'cpu' ? 2 * workers : 0;
  }

  async load(pipeline: Kernels, totals: Float64Array): Promise<void> {
    const { name, histograms, recipe } = pipeline;
    const program = this.identity.kind === 'gpu' ? pipeline.createGpuProgram() : undefined;
    if (!program && !recipe) throw new Error(`The pipeline ${name} has no recipe, and so cannot run on worker threads`);
    // A function cannot be sent to another thread, so the workers copy all of the results.
    const gpu = program && { ...program, copyResults: undefined };
    const drained = this.members.map(() => new Float64Array(new SharedArrayBuffer(totals.byteLength)));
    this.loaded = { totals, drained };
    await Promise.all(
      this.members.map(async (member, index) => {
        if (member.isLost) return;
        await member.ask({
          kind: 'load',
          name,
          histograms,
          drained: drained[index],
          gpu,
          recipe: gpu ? undefined : recipe,
        });
      }),
    );
  }

  run(batch: BatchWork): Promise<void> {
    const member = this.members.reduce((idlest, other) =>
      other.batchesInFlight < idlest.batchesInFlight ? other : idlest,
    );
    this.undrained.add(member);
    return member.run(batch);
  }

  poll(): boolean {
    let hasEnded = false;
    for (const member of this.members) hasEnded = member.poll() || hasEnded;
    return hasEnded;
  }

  async drain(): Promise<void> {
    const drains = Array.from(this.undrained, (member) => member.ask({ kind: 'drain' }));
    this.undrained.clear();
    await Promise.all(drains);
    if (this.isDisposed || !this.loaded) throw new Error('The back end is closed');
    // The results of every batch drained are in, and must reach the trigger before it hears of the drain.
    this.poll();
    const { totals, drained } = this.loaded;
    for (const sums of drained) {
      for (let bin = 0; bin < sums.length; bin++) {
        if (sums[bin] === 0) continue;
        totals[bin] += sums[bin];
        sums[bin] = 0;
      }
    }
  }

  dispose(): void {
    this.isDisposed = true;
    for (const member of this.members) member.close();
  }

  async whenEnded(): Promise<void> {
    await Promise.all(this.members.map(({ ended }) => ended));
  }
}
