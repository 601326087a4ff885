import { COMMANDS, preflightProblems, type RunCommand, type RunState, whyNot } from '../../common/runs/run-control.js';
import type { RunEndReason, RunLimits } from '../../common/runs/runs.js';
import { settlesWithin } from '../runtime/thread.js';
import type { Detector } from './detector.js';
import type { Preflight } from './preflight.js';
import { Refusal } from './refusal.js';
import type { RunTaker } from './run-taker.js';
import type { SetupControl } from './setup-control.js';
import { type TransitionContext, type Transitions, TransitionRefusal } from './transitions.js';
import { abortable, unlessAborted } from '../runtime/waiting.js';

/** A run should end at its working point, but a readout that hangs must not keep the bias up. */
const DEVICE_STOP_WAIT_MS = 1000;
/** Beyond the drain. A disk that takes longer does not keep the state from telling that all is off. */
const CLOSING_WAIT_MS = 5000;

/** Carries out the commands of the state table. Each resolves when its transition has ended. */
export class RunControl {
  /** How many have been commanded. */
  rampDowns = 0;
  private rampingDown: Promise<void> = Promise.resolve();
  private stopping: Promise<void> = Promise.resolve();
  private mayRollOver = true;
  private isRollingOver = false;
  private isClosed = false;

  constructor(
    private readonly transitions: Transitions,
    private readonly setups: SetupControl,
    private readonly detector: Detector,
    private readonly runs: RunTaker,
    private readonly preflight: Preflight,
  ) {
    runs.on('due', (reason) => this.endRun(reason));
  }

  /** Throws if the table forbids the command now. */
  check(command: RunCommand): void {
    const reason = this.isClosed ? 'The engine is shutting down.' : whyNot(command, this.transitions.state);
    if (reason) throw new Refusal('wrong-state', reason);
  }

  /** `limits` are for the run that the command starts, in place of the setup's. */
  async command(command: RunCommand, limits?: RunLimits): Promise<void> {
    this.check(command);
    const { state } = this.transitions;
    if (command === 'ramp-down') this.rampDowns++;
    if (command === 'ramp-down' && state === 'ramping-down') return this.rampingDown;
    if (command === 'stop' && (state === 'stopping' || this.isRollingOver)) {
      // Joins the stop under way, so that its failure is not lost. A run that was cut short would count as faulty.
      this.mayRollOver = false;
      return this.stopping;
    }
    const steps: Record<RunCommand, (transition: TransitionContext) => Promise<void>> = {
      configure: (transition) => this.configure(transition),
      'ramp-up': (transition) => this.rampUp(transition),
      start: (transition) => this.start(transition, limits),
      'take-data': async (transition) => {
        if (state !== 'configured') await this.configure(transition);
        await this.rampUp(transition);
        await this.start(transition, limits);
      },
      stop: ({ signal }) => unlessAborted(this.runs.stop('hand'), signal),
      'ramp-down': (transition) => this.rampDown(transition),
      reset: () => this.detector.reconnect(this.setups.current.setup),
    };
    const { via, to } = COMMANDS[command];
    const firstOfTakingData = state === 'configured' ? 'ramping-up' : 'configuring';
    const passed = this.transitions.pass(command === 'take-data' ? firstOfTakingData : via, async (transition) => {
      if (command !== 'stop' && command !== 'ramp-down' && this.runs.isBusy) {
        await abortable(this.runs.whenIdle(), transition.signal);
      }
      await steps[command](transition);
      return to;
    });
    if (command === 'ramp-down') this.rampingDown = passed;
    // A ramp-down may take over from a stop, whose caller still waits for the run's end.
    if (command === 'stop') return (this.stopping = passed.then(() => this.runs.whenIdle()));
    return passed;
  }

  /** Stops a run in good order and holds a ramp where it is: closing the engine never changes a voltage. */
  async close(): Promise<void> {
    if (this.isClosed) return this.transitions.inTurn(() => Promise.resolve());
    this.isClosed = true;
    await this.transitions.pass(this.runs.isActive ? 'stopping' : 'resetting', async () => {
      await this.runs.stop('shutdown').catch(() => {});
      await this.detector.close();
      return 'unconfigured';
    });
  }

  private async configure({ enter, signal }: TransitionContext): Promise<void> {
    enter('configuring');
    await this.detector.configure(this.setups.current.setup, signal);
  }

  private async rampUp({ enter, signal }: TransitionContext): Promise<void> {
    enter('ramping-up');
    await (await this.detector.connect(this.setups.current.setup)).powerUp(signal);
  }

  private async start({ enter, signal }: TransitionContext, limits: RunLimits | undefined): Promise<void> {
    enter('starting');
    const { setup } = this.setups.current;
    await (await this.detector.connect(setup)).refresh();
    await abortable(this.preflight.lookAtDisk(), signal);
    const problems = preflightProblems(this.preflight.list(setup));
    if (problems.length > 0) throw new TransitionRefusal('configured', `The run cannot start. ${problems.join(' ')}`);
    await this.startRun(limits, signal);
  }

  private async startRun(limits: RunLimits | undefined, signal: AbortSignal): Promise<void> {
    await abortable(this.runs.start(this.setups.current, limits, signal), signal);
  }

  /** The supplies go down while the run drains and its file closes. */
  private async rampDown({ signal }: TransitionContext): Promise<void> {
    const { setup } = this.setups.current;
    // The run's own failure is stored and alarmed; it must not keep the voltage up.
    const closed = this.runs.stop('ramp-down').catch(() => {});
    await settlesWithin(this.runs.whenDevicesStopped(), DEVICE_STOP_WAIT_MS);
    this.detector.isConfigured = false;
    try {
      await (await this.detector.connect(setup)).powerDown(signal);
    } finally {
      await unlessAborted(settlesWithin(closed, 2000 * setup.run.drainTimeoutS + CLOSING_WAIT_MS), signal);
    }
  }

  private endRun(reason: RunEndReason): void {
    if (this.transitions.state !== 'running') return;
    const steps = async ({ enter, signal }: TransitionContext): Promise<RunState> => {
      const limits = this.runs.current?.limits;
      await unlessAborted(this.runs.stop(reason), signal);
      if (!limits?.rollOver || !this.mayRollOver) return 'configured';
      await unlessAborted(this.preflight.lookAtDisk(), signal);
      if (signal.aborted || !this.mayRollOver) return 'configured';
      // A fault that did not end the last run does not hold up the next; only the disk can, or a bias that is unknown.
      const unsafe = this.detector.statuses
        .flatMap(({ conditions }) => conditions)
        .find(({ code }) => code === 'supply-unsafe');
      const problem =
        this.preflight.disk(this.setups.current.setup).problem ?? (unsafe && `${unsafe.what} ${unsafe.remedy}`);
      if (problem) throw new Error(`The next run cannot start. ${problem}`);
      enter('starting');
      this.isRollingOver = true;
      try {
        await this.startRun(this.runs.givenLimits, signal);
      } finally {
        this.isRollingOver = false;
      }
      if (this.mayRollOver) return 'running';
      enter('stopping');
      await unlessAborted(this.runs.stop('hand'), signal);
      return 'configured';
    };
    this.mayRollOver = true;
    this.stopping = this.transitions.pass('stopping', steps);
    // Nobody need wait for this; a failure shows as the state `error`.
    this.stopping.catch(() => {});
  }
}
