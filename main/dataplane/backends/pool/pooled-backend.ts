import type { BackendIdentity } from '../../../../common/trigger/trigger.js';
import type { Backend, BatchWork, Kernels } from '../backend.js';
import type { GpuPass } from '../../pipeline.js';
import { PoolMember } from './pool-member.js';

/**
 * Some of Dawn's objects outlive small collections, and freeing them stops a thread for tens of milliseconds. For low
 * latency, GPU workers therefore take turns of this many batches, and do that in between.
 */
const BATCHES_PER_TURN = 500;

export interface PoolOptions {
  workers: number;
  isLowLatency: boolean;
}

/** A back end on threads of its own, which leaves the trigger's thread to build events. */
export class PooledBackend implements Backend {
  readonly parallelBatches: number;
  readonly readsInPlace: boolean;
  private readonly members: PoolMember[];
  private loaded: { totals: Float64Array; drained: Float64Array[]; passes: GpuPass[] | undefined } | undefined;
  private isDisposed = false;
  private readonly takesTurns: boolean;
  private batches = 0;
  /** Those that have had a batch since the last drain. */
  private readonly undrained = new Set<PoolMember>();

  /** `identity` is that of a back end which this process has opened already. */
  constructor(
    readonly identity: BackendIdentity,
    { workers, isLowLatency }: PoolOptions,
  ) {
    const options = { kind: identity.kind, isLowLatency };
    this.members = Array.from({ length: workers }, () => new PoolMember(options));
    // A failure comes up again in `load`.
    for (const { opened } of this.members) opened.catch(() => undefined);
    this.takesTurns = identity.kind === 'gpu' && isLowLatency && workers > 1;
    this.readsInPlace = identity.kind === 'gpu' && !isLowLatency;
    // With two to each worker, none waits for its next.
    this.parallelBatches = identity.kind === 'cpu' ? 2 * workers : 0;
  }

  async load(pipeline: Kernels, totals: Float64Array): Promise<void> {
    const { name, histograms, recipe } = pipeline;
    const program = this.identity.kind === 'gpu' ? pipeline.createGpuProgram() : undefined;
    if (!program && !recipe) throw new Error(`The pipeline ${name} has no recipe, and so cannot run on worker threads`);
    const gpu = program && {
      code: program.code,
      conditions: program.conditions,
      workgroupSubgroups: program.workgroupSubgroups,
      entryPoints: program.passes.map((pass) => pass.entryPoint),
    };
    const drained = this.members.map(() => new Float64Array(new SharedArrayBuffer(totals.byteLength)));
    this.loaded = { totals, drained, passes: program?.passes };
    await Promise.all(
      this.members.map((member, index) =>
        member.ask({ kind: 'load', name, histograms, drained: drained[index], gpu, recipe: gpu ? undefined : recipe }),
      ),
    );
  }

  run(batch: BatchWork): Promise<void> {
    const member = this.nextMember();
    this.undrained.add(member);
    return member.run(
      batch,
      this.loaded?.passes?.map((pass) => pass.invocations(batch.input)),
    );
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

  private nextMember(): PoolMember {
    const { members } = this;
    if (!this.takesTurns)
      return members.reduce((idlest, member) => (member.batchesInFlight < idlest.batchesInFlight ? member : idlest));
    const turn = Math.floor(this.batches / BATCHES_PER_TURN);
    if (turn > 0 && this.batches % BATCHES_PER_TURN === 0) members[(turn - 1) % members.length].rest();
    this.batches++;
    return members[turn % members.length];
  }
}
