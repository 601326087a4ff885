import { setTimeout as sleep } from 'node:timers/promises';
import { preflightProblems, RESTING_STATES, type RunState, STATES } from '../../../common/runs/run-control.js';
import type { RunRecord } from '../../../common/runs/runs.js';
import type { Setup } from '../../../common/setup/setup.js';
import { diffSetups } from '../../setup/parameters.js';
import type { Catalogue } from '../catalogue.js';
import type { Detector } from '../detector.js';
import type { Preflight } from '../preflight.js';
import { Refusal } from '../refusal.js';
import type { RunControl } from '../run-control.js';
import type { RunTaker } from '../run-taker.js';
import type { SetupControl } from '../setup-control.js';
import type { Transitions } from '../transitions.js';
import { PowerGuard } from './power-guard.js';

const POLL_MS = 20;

const pause = (signal?: AbortSignal): Promise<void> => sleep(POLL_MS, undefined, { signal });

export interface SequencerParts {
  transitions: Transitions;
  control: RunControl;
  setups: SetupControl;
  detector: Detector;
  runs: RunTaker;
  catalogue: Catalogue;
  preflight: Preflight;
}

/** A scan or a tuning, while it has the detector. */
export interface RunningProcedure {
  /** `Scan 3`. */
  name: string;
  /** What to do to get the detector back. */
  remedy: string;
  /** Whether others must leave this parameter alone. */
  holds(path: string): boolean;
  /** An operator has stopped the run or is ramping down. */
  giveWay(reason: string): void;
}

/** Run control in the steps that scans and tunings are made of, for one of them at a time. */
export class Sequencer {
  procedure: RunningProcedure | null = null;
  /** Throws for a change that nobody may make, such as a locked one. */
  readonly guard: SetupControl['guard'];
  readonly power: PowerGuard;
  private ownRevision: Setup | undefined;

  constructor(readonly parts: SequencerParts) {
    this.power = new PowerGuard(parts);
    this.guard = parts.setups.guard;
    parts.setups.guard = (before, after) => {
      // A procedure was checked when it was asked for. A lock set since must neither halt it nor keep its trial values.
      if (this.procedure && after === this.ownRevision) return;
      this.guard(before, after);
      if (!this.procedure) return;
      const held = diffSetups(before, after).find(({ path }) => this.procedure!.holds(path));
      if (held) this.refuseIfTaken(`${held.path} cannot be changed`);
    };
  }

  get setup(): Setup {
    return this.parts.setups.current.setup;
  }

  get state(): RunState {
    return this.parts.transitions.state;
  }

  refuseIfTaken(what: string): void {
    if (!this.procedure) return;
    throw new Refusal('wrong-state', `${this.procedure.name} has the detector, so ${what}. ${this.procedure.remedy}.`);
  }

  /** Nothing starts later by itself because a run was stopped or a ramp has ended. */
  refuseUnlessFree(what: string): void {
    this.refuseIfTaken(what);
    if (RESTING_STATES.includes(this.state)) return;
    const remedy = this.state === 'running' ? 'Stop the run first' : 'Wait for it to end';
    throw new Refusal('wrong-state', `In the state "${STATES[this.state].label}" ${what}. ${remedy}.`);
  }

  /** Makes a setup version, and writes it to the devices if they are configured. */
  async revise(revision: (setup: Setup) => Setup, by: string, note?: string): Promise<void> {
    await this.untilResting();
    await this.parts.setups.revise((setup) => (this.ownRevision = revision(setup)), by, note);
  }

  /** Waits out ramps. Whatever else keeps a run from starting gets `run.device_timeout` to go away. */
  async untilReady(signal: AbortSignal): Promise<void> {
    const { detector, preflight } = this.parts;
    for (let sinceMs = performance.now(); ; await this.readBack(signal)) {
      await preflight.lookAtDisk();
      const problems = preflightProblems(preflight.list(this.setup));
      if (problems.length === 0) return;
      if (detector.statuses.some(({ isConnected, ramp }) => isConnected && ramp)) sinceMs = performance.now();
      const isOverdue = performance.now() - sinceMs > 1000 * this.setup.run.deviceTimeoutS;
      if (isOverdue || preflight.disk(this.setup).problem || detector.hasTripped) throw new Error(problems.join(' '));
    }
  }

  /** Returns when no supply moves, wherever it has got to. */
  async untilStill(signal?: AbortSignal): Promise<void> {
    const { detector } = this.parts;
    do await this.readBack(signal);
    while (detector.statuses.some(({ isConnected, ramp }) => isConnected && ramp));
  }

  async readBack(signal?: AbortSignal): Promise<void> {
    await pause(signal);
    if (this.parts.detector.isConnected) await (await this.parts.detector.connect(this.setup)).refresh();
  }

  /** Takes a run, without the setup's limits, for as long as `collect` works. The run is stored whatever happens. */
  async takeRun(signal: AbortSignal, collect: (run: number) => Promise<void>): Promise<RunRecord> {
    const { control, runs, catalogue, transitions } = this.parts;
    signal.throwIfAborted();
    await control.command('start', {});
    const run = runs.current!.number;
    try {
      await collect(run);
    } finally {
      if (this.state === 'running') runs.emit('due', 'procedure');
      await this.untilResting();
    }
    if (this.state === 'error') throw new Error(transitions.error!);
    return catalogue.get(run);
  }

  /** One wait of a run's `collect`. Throws if the run has ended, or no longer measures what it is meant to. */
  async watchRun(signal: AbortSignal): Promise<void> {
    const { detector, transitions } = this.parts;
    await pause(signal);
    if (this.state !== 'running') {
      await this.untilResting();
      throw new Error(transitions.error ?? 'The run has ended early.');
    }
    const faults = detector.statuses
      .flatMap(({ conditions }) => conditions)
      .filter(({ severity }) => severity === 'error');
    if (faults.length > 0) throw new Error(faults[0].what);
  }

  async untilResting(): Promise<void> {
    while (!RESTING_STATES.includes(this.state)) await pause();
  }
}
