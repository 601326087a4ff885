import { messageOf, sentences } from '../../../common/text/errors.js';
import { duePoints, hasEnded, type PointResult, type Scan, type ScanStatus } from '../../../common/procedures/scans.js';
import type { Setup } from '../../../common/setup/setup.js';
import type { ScanStore } from '../../campaign/store/scan-store.js';
import type { SetupStore } from '../../campaign/store/setup-store.js';
import type { Announce } from '../monitor.js';
import type { PowerConsent } from '../procedures/power-guard.js';
import type { RunningProcedure } from '../procedures/sequencer.js';
import { identifiesDetector, otherDetector } from '../procedures/same-detector.js';
import { changesBy, keptText, undo } from '../procedures/undo.js';
import { changedConditions, referenceOf, whyNotWith } from './conditions.js';
import { variedPaths } from './plan.js';
import { type PointContext, PointTaker } from './point-taker.js';

export interface ScanContext extends PointContext {
  store: ScanStore;
  setupStore: SetupStore;
  announce: Announce;
}

interface Outcome {
  status: ScanStatus;
  problem: string | null;
}

/** For a scan that ends: a point whose retake never came keeps its result. Returns those points. */
export function giveUpRetakes(scan: Scan): number[] {
  const { points } = scan;
  const indices = [...points.keys()].filter((index) => points[index].status === 'pending' && points[index].result);
  for (const index of indices) points[index].status = 'done';
  delete scan.retakes;
  return indices;
}

/** Takes a scan's pending points, one after another, until it ends or is held. */
export class ScanRunner implements RunningProcedure {
  readonly name: string;
  readonly remedy = 'Pause or abort it first';
  /** Null while the settings are restored. */
  point: PointTaker | null = null;
  private paths: string[] = [];
  private outcome: Outcome | undefined;
  private attempt = new AbortController();
  private readonly closing = new AbortController();

  constructor(
    private readonly context: ScanContext,
    readonly scan: Scan,
  ) {
    this.name = `Scan ${scan.id}`;
  }

  holds(path: string): boolean {
    return this.paths.includes(path) || identifiesDetector(path);
  }

  giveWay(reason: string): void {
    this.end('paused', reason);
  }

  /** An abort overrides a pause, and nothing overrides an abort. */
  end(status: 'paused' | 'aborted', problem: string | null = null): void {
    if (!this.outcome || status === 'aborted') this.outcome = { status, problem };
    this.attempt.abort();
  }

  /** Waits for no ramp either. */
  close(): void {
    this.giveWay('The engine was shut down.');
    this.closing.abort();
  }

  /** Gives up the present try. What comes next follows from the points' states. */
  dropPoint(): void {
    this.attempt.abort();
  }

  /** Never rejects: how it went is in the scan. */
  async run(consent: PowerConsent | null): Promise<void> {
    const { scan } = this;
    const { store, announce } = this.context;
    try {
      this.begin();
      await this.takePoints(consent);
    } catch (error) {
      this.outcome ??= { status: 'halted', problem: sentences(messageOf(error)) };
    }
    this.point = null;
    const outcome = this.outcome ?? { status: scan.retakes ? 'aborted' : 'complete', problem: null };
    if (hasEnded(outcome.status)) {
      outcome.problem = await this.restore().catch((error: unknown) => {
        if (outcome.status === 'complete') outcome.status = 'halted';
        const remedy = `Setup version ${scan.restoresTo} has the earlier values`;
        return `The settings could not be restored: ${sentences(messageOf(error), remedy)}`;
      });
    }
    Object.assign(scan, outcome);
    store.save(scan, ...(hasEnded(scan.status) ? giveUpRetakes(scan) : []));
    const text = `${this.name} is ${scan.status}${scan.problem ? `: ${scan.problem}` : ''}`;
    announce(
      scan.status === 'halted' ? 'error' : hasEnded(scan.status) && scan.problem ? 'warning' : 'info',
      'engine',
      text,
    );
  }

  private begin(): void {
    const { scan } = this;
    const { sequencer, store, setupStore } = this.context;
    if (this.outcome) return;
    const refusal = whyNotWith(sequencer.setup, scan, referenceOf(scan, setupStore, sequencer.parts.catalogue));
    if (refusal) throw new Error(refusal);
    this.paths = variedPaths(sequencer.setup, scan.axes);
    // Stored before any setting that it moves, so that those come back after a crash too.
    Object.assign(scan, { status: 'running', problem: null });
    scan.restoresTo ??= sequencer.parts.setups.current.version;
    store.save(scan);
  }

  private async takePoints(consent: PowerConsent | null): Promise<void> {
    const { scan, context } = this;
    while (!this.outcome) {
      const index = duePoints(scan).at(0);
      if (index === undefined) return;
      const point = scan.points[index];
      const taker = (this.point = new PointTaker(context, scan, index));
      const { signal } = (this.attempt = new AbortController());
      try {
        const result = this.withConditions(await taker.take(consent, signal));
        if (point.result) point.earlierRuns.push(point.result.run);
        Object.assign(point, { status: 'done', result });
      } catch (error) {
        if (taker.run !== undefined) point.earlierRuns.push(taker.run);
        if (!signal.aborted) throw error;
      } finally {
        context.store.save(scan, index);
      }
      if (taker.phase !== 'setting' && taker.phase !== 'powering-up') consent = null;
    }
  }

  private withConditions(result: PointResult): PointResult {
    const { scan } = this;
    const { sequencer, setupStore } = this.context;
    const { catalogue } = sequencer.parts;
    const { setupVersion } = catalogue.get(result.run);
    if (!scan.points.some((point) => point.result)) scan.referenceVersion = setupVersion;
    const reference = referenceOf(scan, setupStore, catalogue)!;
    const { setup } = setupStore.get(setupVersion)!;
    return {
      ...result,
      changed: changedConditions(setup, scan, reference),
      changedFrom: changedConditions(reference, scan, setup),
    };
  }

  /** A setup that has been renamed is still the scan's. One that was opened under another name is not. */
  private otherSetupThan({ name }: Setup): string | null {
    const { sequencer, setupStore } = this.context;
    const newestFirst = setupStore.list(this.scan.restoresTo!);
    const since = newestFirst.slice(
      0,
      newestFirst.findIndex((version) => version.name === name),
    );
    const wasOpened = since.some(({ note }) => /^(opened|reverted to) /.test(note));
    return wasOpened ? `the scan is of the setup ${name}, and ${sequencer.setup.name} has been opened since` : null;
  }

  /** Returns what the user should know of it. */
  private async restore(): Promise<string | null> {
    const { scan } = this;
    const { sequencer, setupStore } = this.context;
    const author = `scan ${scan.id}`;
    const changes = scan.restoresTo === null ? [] : changesBy(setupStore, author, scan.restoresTo);
    let kept: string[] = [];
    if (changes.length > 0) {
      const difference = otherDetector(changes[0].after, sequencer.setup) ?? this.otherSetupThan(changes[0].after);
      if (difference) throw new Error(difference);
      await sequencer.revise((setup) => {
        const undone = undo(setup, changes);
        kept = undone.kept;
        return undone.setup;
      }, author);
      await sequencer.untilStill(this.closing.signal);
    }
    scan.restoresTo = null;
    return kept.length > 0 ? keptText(kept) : null;
  }
}
