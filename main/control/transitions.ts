import { EventEmitter } from 'node:events';
import { InputError, messageOf } from '../../common/text/errors.js';
import { type RunState, STATES } from '../../common/runs/run-control.js';
import { SerialQueue } from '../runtime/serial-queue.js';
import { Refusal } from './refusal.js';

/** What the steps of a transition are given. */
export interface TransitionContext {
  /** Aborted when a later transition takes over. */
  signal: AbortSignal;
  /** Moves on to a further state on the way; throws if a later transition has taken over. */
  enter: (state: RunState) => void;
}

/** A refusal part of the way through a transition, which leaves the machine in `state` rather than in error. */
export class TransitionRefusal extends Refusal {
  constructor(
    readonly state: RunState,
    message: string,
  ) {
    super('wrong-state', message);
  }
}

/** The state, and the rule that one thing is done at a time: a new transition aborts the last, and waits for it. */
export class Transitions extends EventEmitter<{ change: []; failure: [message: string] }> {
  state: RunState = 'unconfigured';
  error: string | null = null;
  /** How many transitions have ended in an error. */
  failures = 0;
  private latest = new AbortController();
  private readonly queue = new SerialQueue();

  /** The state is `via` at once. The steps return the state to end in; if they throw, that is `error`. */
  pass(via: RunState, steps: (transition: TransitionContext) => Promise<RunState>): Promise<void> {
    this.latest.abort();
    const { signal } = (this.latest = new AbortController());
    const enter = (state: RunState): void => {
      signal.throwIfAborted();
      this.set(state);
    };
    const passed = this.inTurn(async () => {
      try {
        const state = await steps({ signal, enter });
        if (!signal.aborted) this.set(state);
      } catch (error) {
        if (signal.aborted) {
          throw new Refusal('wrong-state', `${STATES[via].label} was cut short by a stop, ramp-down or shutdown.`);
        }
        if (error instanceof TransitionRefusal) this.set(error.state);
        else this.fail(messageOf(error));
        throw error instanceof InputError || error instanceof Refusal ? error : new Failure(error);
      }
    });
    this.set(via);
    return passed;
  }

  /** Work that changes no state, but must not overlap a transition. */
  inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.queue.run(work);
  }

  private fail(message: string): void {
    this.failures++;
    this.emit('failure', message);
    this.set('error', message);
  }

  private set(state: RunState, error: string | null = null): void {
    [this.state, this.error] = [state, error];
    this.emit('change');
  }
}

class Failure extends Error {
  constructor(cause: unknown) {
    super(`${messageOf(cause)} Mend the cause, then reset.`, { cause });
  }
}
