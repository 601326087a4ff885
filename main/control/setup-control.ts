import { RESTING_STATES, type RunState, STATES } from '../../common/runs/run-control.js';
import type { ParameterChange, Setup } from '../../common/setup/setup.js';
import { loadSetup } from '../setup/load-setup.js';
import { diffSetups, type SetupDifference, withParameter } from '../setup/parameters.js';
import type { SetupStore, StoredSetup } from '../campaign/store/setup-store.js';
import { AbandonedSupplies } from './abandoned-supplies.js';
import { etaWarnings } from './alignment/eta-constants.js';
import { type Detector, needsEmulators } from './detector.js';
import type { Announce } from './monitor.js';
import { Refusal } from './refusal.js';
import type { RunTaker } from './run-taker.js';
import type { Transitions } from './transitions.js';
import { abortable } from '../runtime/waiting.js';

const FIRST_SETUP = 'mupix-desy';

export function withChanges(setup: Setup, changes: readonly ParameterChange[]): Setup {
  return changes.reduce((changed, { path, value }) => withParameter(changed, path, value), setup);
}

function addressesOf({ devices }: Setup): string {
  return JSON.stringify(devices.map(({ name, kind, settings }) => [name, kind, settings.host, settings.port]));
}

/** The open setup: opening another, and changing its parameters. Each change is a new stored version. */
export class SetupControl {
  /** Throws to refuse a change, however it was asked for. */
  guard: (before: Setup, after: Setup) => void = () => {};
  readonly abandoned = new AbandonedSupplies();
  private open: StoredSetup | undefined;

  constructor(
    private readonly store: SetupStore,
    private readonly transitions: Transitions,
    private readonly detector: Detector,
    private readonly runs: RunTaker,
    private readonly announce: Announce,
  ) {}

  /** The one in use last; in a new campaign, the first preset. */
  get current(): StoredSetup {
    return (this.open ??=
      this.store.latest() ?? this.store.add(loadSetup(FIRST_SETUP), 'engine', `opened ${FIRST_SETUP}`));
  }

  /** Leaves every voltage as it is. Opening the setup that is open already changes nothing. */
  async load(setup: Setup, by: string, note = `opened ${setup.name}`): Promise<StoredSetup> {
    const { state } = this.transitions;
    if (!RESTING_STATES.includes(state)) {
      const remedy = state === 'running' ? 'Stop the run first' : 'Wait for it to end';
      throw new Refusal('wrong-state', `No setup can be opened in the state "${STATES[state].label}". ${remedy}.`);
    }
    this.open ??= this.store.latest();
    if (JSON.stringify(setup) === JSON.stringify(this.open?.setup)) return this.current;
    if (this.open) this.guard(this.open.setup, setup);
    await this.transitions.pass('resetting', async ({ signal }) => {
      if (this.runs.isBusy) await abortable(this.runs.whenIdle(), signal);
      const before = this.open?.setup;
      this.open = this.store.add(setup, by, note);
      if (before) this.abandoned.note(before, setup, this.detector.statuses);
      this.announce('info', by, `Opened the setup ${setup.name} as version ${this.open.version}`);
      for (const remark of setup.notes ?? []) this.announce('warning', by, remark);
      await this.detector.close();
      return 'unconfigured';
    });
    return this.current;
  }

  /** All of the changes or none. Nothing reaches a device until all have been validated. */
  set(changes: readonly ParameterChange[], by: string): Promise<SetupDifference[]> {
    return this.revise((setup) => withChanges(setup, changes), by);
  }

  /**
   * Like `set`, for any change that keeps the same planes and devices. `note` replaces the list of differences.
   * The constants of an `alignment`, given by its version, may also change during a run.
   */
  async revise(
    revision: (setup: Setup) => Setup,
    by: string,
    note?: string,
    alignment?: number,
  ): Promise<SetupDifference[]> {
    // On a slow disk a run is still closing in Safe. Waiting for it in turn would hold up the next ramp-down.
    if (this.runs.isBusy && RESTING_STATES.includes(this.transitions.state)) await this.runs.whenIdle();
    this.refuseIfRamping('ramping-up', 'ramping-down');
    let isRewired = false;
    const differences = await this.transitions.inTurn(async () => {
      // Changes that wait for their turn must not keep a ramp-down waiting behind them.
      this.refuseIfRamping('ramping-down');
      const before = this.current.setup;
      const after = revision(before);
      const differences = diffSetups(before, after);
      if (differences.length === 0) {
        // New comments are worth a version; the same value spelt another way is not.
        if (note !== undefined && after.text !== before.text) this.open = this.store.add(after, by, note);
        return [];
      }
      this.guard(before, after);
      isRewired = addressesOf(before) !== addressesOf(after) || needsEmulators(before) !== needsEmulators(after);
      if (alignment === undefined) this.refuseIfUnfit(differences, before, isRewired);
      await this.change(before, after, differences, by, isRewired, note, alignment);
      return differences;
    });
    if (isRewired && this.transitions.state === 'configured') {
      await this.transitions.pass('resetting', () => Promise.resolve('unconfigured'));
    }
    return differences;
  }

  private refuseIfRamping(...states: RunState[]): void {
    if (!states.includes(this.transitions.state)) return;
    throw new Refusal('wrong-state', 'No parameter can be changed while the supplies ramp. Wait for the ramp to end.');
  }

  private refuseIfUnfit(differences: SetupDifference[], setup: Setup, isRewired: boolean): void {
    const fixed = differences.filter(({ isLive }) => !isLive).map(({ path }) => path);
    if (this.runs.isActive && fixed.length > 0) {
      throw new Refusal('wrong-state', `${fixed.join(', ')} cannot be changed during a run. Stop the run first.`);
    }
    if (!this.detector.isConfigured || isRewired) return;
    const subjects = new Set(differences.map(({ path }) => path.split('.')[0]));
    const isOfPlane = setup.planes.some(({ geometry }) => subjects.has(geometry.name));
    const readouts = this.detector.dataLinks(setup).map(({ device }) => device);
    const absent = this.detector.statuses.find(
      ({ name, isConnected }) => !isConnected && (subjects.has(name) || (isOfPlane && readouts.includes(name))),
    );
    if (absent) {
      throw new Refusal('wrong-state', `${absent.name} is not connected, so nothing was changed. Restore its link.`);
    }
  }

  private async change(
    before: Setup,
    after: Setup,
    differences: SetupDifference[],
    by: string,
    isRewired: boolean,
    note: string | undefined,
    alignment: number | undefined,
  ): Promise<void> {
    const summary = differences.map(({ path, to }) => `${path} = ${to}`).join(', ');
    const { statuses } = this.detector;
    const isApplied = this.detector.isConfigured && !isRewired;
    try {
      if (!isRewired) await this.detector.apply(after);
      this.open = this.store.add(after, by, note ?? summary);
    } catch (error) {
      await this.detector.apply(before).catch(() => {});
      throw error;
    }
    this.abandoned.note(before, after, statuses);
    this.runs.update(
      after,
      alignment === undefined
        ? differences.map(({ path, from, to }) => ({ kind: 'setting', path, from, to, by }))
        : [{ kind: 'alignment', version: alignment }],
    );
    this.announce('info', by, note === undefined ? `Set ${summary}` : `Set ${summary} (${note})`);
    if (alignment === undefined) for (const text of etaWarnings(before, after)) this.announce('warning', by, text);
    if (needsEmulators(before) !== needsEmulators(after)) await this.detector.close();
    // Drivers that are not configured know only the setup that they were made with.
    else if (!isApplied) await this.detector.reconnect(after);
  }
}
