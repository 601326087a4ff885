import { messageOf, sentences } from '../../../common/errors.js';
import type { Scan, ScanStatus } from '../../../common/scans.js';
import type { ScanStore } from '../../store/scan-store.js';
import type { SetupStore } from '../../store/setup-store.js';
import type { Announce } from '../monitor.js';
import { withEarlierValues } from '../procedures/restore.js';
import type { Tenant } from '../procedures/rig.js';
import { variedPaths } from './plan.js';
import { type PointSurroundings, PointTaker } from './point-taker.js';

export interface ScanSurroundings extends PointSurroundings {
  store: ScanStore;
  setupStore: SetupStore;
  announce: Announce;
}

interface Outcome {
  status: ScanStatus;
  problem: string | null;
}

const UNWRITABLE = 'The database cannot be written. Free some disk space.';

/** Takes a scan's pending points, one after another, until it ends or is held. */
export class ScanRunner implements Tenant {
  readonly name: string;
  readonly remedy = 'Pause or abort it first';
  /** Null while the settings are restored. */
  point: PointTaker | null = null;
  private paths: string[] = [];
  private outcome: Outcome | undefined;
  private attempt = new AbortController();
  private readonly closing = new AbortController();

  constructor(
    private readonly surroundings: ScanSurroundings,
    readonly scan: Scan,
  ) {
    this.name = `Scan ${scan.id}`;
  }

  holds(path: string): boolean {
    return this.paths.includes(path);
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
  async run(mayPowerUp: boolean): Promise<void> {
    const { scan } = this;
    const { store, announce } = this.surroundings;
    try {
      this.begin();
      await this.takePoints(mayPowerUp);
    } catch (error) {
      this.outcome ??= { status: 'halted', problem: sentences(messageOf(error)) };
    }
    this.point = null;
    const outcome = this.outcome ?? { status: 'complete', problem: null };
    if (outcome.status === 'complete' || outcome.status === 'aborted') {
      await this.restore().catch((error: unknown) => {
        outcome.problem = `The settings could not be restored: ${sentences(messageOf(error))}`;
        if (outcome.status === 'complete') outcome.status = 'halted';
      });
    }
    Object.assign(scan, outcome);
    store.save(scan);
    const text = `${this.name} is ${scan.status}${scan.problem ? `: ${scan.problem}` : ''}`;
    announce(scan.status === 'halted' ? 'error' : 'info', 'engine', text);
  }

  private begin(): void {
    const { scan } = this;
    const { rig, store } = this.surroundings;
    if (rig.setup.name !== scan.setupName) throw new Error(`It is for the setup ${scan.setupName}. Open that again`);
    this.paths = variedPaths(rig.setup, scan.axes);
    if (this.outcome) return;
    // On disk before anything moves, so that the settings come back after a crash too.
    Object.assign(scan, { status: 'running', problem: null });
    scan.restoresTo ??= rig.parts.setups.current.version;
    if (!store.save(scan)) throw new Error(UNWRITABLE);
  }

  private async takePoints(mayPowerUp: boolean): Promise<void> {
    const { scan, surroundings } = this;
    while (!this.outcome) {
      const index = scan.points.findIndex(({ status }) => status === 'pending');
      if (index < 0) return;
      const point = scan.points[index];
      const taker = (this.point = new PointTaker(surroundings, scan, index));
      const { signal } = (this.attempt = new AbortController());
      try {
        const result = await taker.take(mayPowerUp, signal);
        if (point.result) point.earlierRuns.push(point.result.run);
        Object.assign(point, { status: 'done', result });
      } catch (error) {
        if (taker.run !== undefined) point.earlierRuns.push(taker.run);
        surroundings.store.save(scan, index);
        if (!signal.aborted) throw error;
      }
      mayPowerUp &&= ['setting', 'powering-up'].includes(taker.phase);
      if (!surroundings.store.save(scan, index)) throw new Error(UNWRITABLE);
    }
  }

  private async restore(): Promise<void> {
    const { scan, paths } = this;
    const { rig, setupStore } = this.surroundings;
    if (scan.restoresTo !== null && paths.length > 0) {
      const earlier = setupStore.get(scan.restoresTo)!.setup;
      await rig.revise((setup) => withEarlierValues(setup, earlier, paths), `scan ${scan.id}`);
      await rig.untilStill(this.closing.signal);
    }
    scan.restoresTo = null;
  }
}
