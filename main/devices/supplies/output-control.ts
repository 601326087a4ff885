import { setTimeout as sleep } from 'node:timers/promises';
import type { DeviceReport } from '../../../common/devices/devices.js';
import { messageOf } from '../../../common/text/errors.js';
import { RAMP_TRIPPED } from '../device.js';
import { describeA, describeLeftovers, describeV, isSameCompliance, RESTART } from './describe.js';
import type { Output, OutputPlan, OutputState } from './output.js';

/** A slow ramp takes smaller steps, so that it is seen to move and a trip is noticed soon. */
const LONGEST_DWELL_S = 1;

/** In compliance the level is beyond the real voltage, which would leap there if the load recovered. */
function presentV({ isLimited, measuredV }: OutputState, levelV: number): number {
  if (!isLimited || measuredV === null) return levelV;
  return Math.min(Math.max(measuredV, Math.min(0, levelV)), Math.max(0, levelV));
}

function refuseLeftovers({ leftovers }: OutputState): void {
  if (leftovers) throw new Error(`The supply ${describeLeftovers(leftovers)}. ${RESTART}`);
}

/**
 * The safety rules of one output. Its voltage moves only in `powerUp`, `powerDown` and `follow`, and after a trip that
 * happened under its watch. One motion runs at a time; a new one first stops the last.
 */
export class OutputControl {
  /** What happened, from a trip until the next power-up. */
  trip: { what: string; atMs: number } | undefined;
  /** It has been ramped down on command, and not been on since. */
  isPoweredDown = false;
  /** Why a ramp in the background stopped, until the next one. */
  rampFailure: string | undefined;
  ramp: DeviceReport['ramp'];
  readonly applied: { levelV: number | null; complianceA: number | null } = { levelV: null, complianceA: null };
  private motion: { stop: AbortController; ended: Promise<void>; isDownward: boolean } | undefined;
  private isExpectedOn = false;
  /** It has been seen within its limit since the link opened. */
  private isWatched = false;

  /** Without `shutsDownOnTrip` a tripped output is held: low voltage must not go before the bias does. */
  constructor(
    private readonly output: Output,
    public plan: OutputPlan,
    private readonly shutsDownOnTrip: boolean,
  ) {}

  get isShuttingDown(): boolean {
    return this.motion?.isDownward === true;
  }

  /** Reads back, and deals with a trip. */
  async watch(): Promise<OutputState> {
    const wasMoving = this.motion !== undefined;
    const state = await this.read();
    // A motion does its own watching.
    if (wasMoving || this.motion) return state;
    if (this.latch(state) && state.isOn && this.isWatched && this.shutsDownOnTrip) {
      this.inBackground(this.move(true, undefined, (signal) => this.shutDown(signal)));
    }
    this.isWatched = !state.isLimited;
    return state;
  }

  /** Writes the current limit and the other settings, unless that would move the voltage. True if any was not as planned. */
  async protect(): Promise<boolean> {
    const wasMended = await this.output.mend(this.plan);
    const state = await this.read();
    const { complianceA } = this.plan;
    if (isSameCompliance(state.complianceA, complianceA)) {
      this.applied.complianceA = complianceA;
      return wasMended;
    }
    const mightMove = state.isLimited || Math.abs(state.currentA ?? Infinity) >= complianceA;
    if (!state.isOn || !mightMove) await this.writeCompliance();
    return true;
  }

  powerUp(abort: AbortSignal): Promise<void> {
    return this.move(false, abort, async (signal) => {
      this.isPoweredDown = false;
      await this.output.mend(this.plan);
      const found = await this.read();
      refuseLeftovers(found);
      this.trip = undefined;
      // A level left in the instrument would appear at once when the output closes.
      if (!found.isOn) {
        await this.setLevel(0);
        await this.writeCompliance();
        await this.output.prepare(this.plan);
        signal.throwIfAborted();
        await this.output.switchTo(true);
      } else if (found.isLimited) {
        await this.rampTo(0, signal, false);
      }
      this.isExpectedOn = true;
      await this.protect();
      await this.approach(signal);
      await this.protect();
    });
  }

  powerDown(abort: AbortSignal): Promise<void> {
    return this.move(true, abort, async (signal) => {
      await this.shutDown(signal);
      this.isPoweredDown = true;
    });
  }

  /** Starts towards a changed working point, if the output is on and in order. */
  async follow(): Promise<void> {
    if (this.isShuttingDown || this.trip) return;
    await this.hold();
    const state = await this.watch();
    if (!state.isOn || state.leftovers || this.trip) return;
    this.inBackground(this.move(false, undefined, (signal) => this.approach(signal)));
  }

  /** Ends a ramp to the working point where it is. A shutdown goes on. */
  async hold(): Promise<void> {
    if (this.motion?.isDownward !== false) return;
    this.motion.stop.abort();
    await this.motion.ended;
  }

  /** The link is going: ends any motion, and forgets what was seen through it. */
  async release(): Promise<void> {
    this.motion?.stop.abort();
    await this.motion?.ended;
    this.output.forget?.();
    this.isWatched = false;
  }

  private move(
    isDownward: boolean,
    abort: AbortSignal | undefined,
    steps: (signal: AbortSignal) => Promise<void>,
  ): Promise<void> {
    if (abort?.aborted) return Promise.reject(abort.reason as Error);
    const previous = this.motion;
    previous?.stop.abort();
    const stop = new AbortController();
    const forward = (): void => stop.abort();
    abort?.addEventListener('abort', forward);
    const result = (async () => {
      try {
        await previous?.ended;
        stop.signal.throwIfAborted();
        this.rampFailure = undefined;
        await steps(stop.signal);
      } finally {
        abort?.removeEventListener('abort', forward);
        this.ramp = undefined;
        if (this.motion?.stop === stop) this.motion = undefined;
      }
    })();
    this.motion = { stop, isDownward, ended: result.catch(() => undefined) };
    return result;
  }

  private inBackground(motion: Promise<void>): void {
    motion.catch((error: unknown) => {
      if (!this.trip && (error as Error).name !== 'AbortError') this.rampFailure = messageOf(error);
    });
  }

  private async approach(signal: AbortSignal): Promise<void> {
    await this.rampTo(this.plan.voltageV, signal, true);
    const { trip } = this;
    this.isWatched = !trip;
    if (!trip) return;
    if (this.motion && this.shutsDownOnTrip) {
      this.motion.isDownward = true;
      await this.shutDown(signal);
    }
    throw new Error(`${RAMP_TRIPPED} ${trip.what}`);
  }

  private async shutDown(signal: AbortSignal): Promise<void> {
    await this.output.stopSequence(this.plan);
    await this.rampTo(0, signal, false);
    this.isExpectedOn = false;
    await this.output.switchTo(false);
    await this.setLevel(0);
  }

  /** Starts from what is read back, and checks every step. A ramp that does not stop at a trip only ever goes down. */
  private async rampTo(toV: number, signal: AbortSignal, stopsAtTrip: boolean): Promise<void> {
    const { resolutionV } = this.output;
    for (let writtenV: number | undefined; ;) {
      const state = await this.read();
      if (!state.isOn && !stopsAtTrip) return;
      if (stopsAtTrip && this.latch(state)) return;
      if (stopsAtTrip) refuseLeftovers(state);
      if (writtenV !== undefined && Math.abs(state.levelV - writtenV) > Math.max(0.05, this.plan.rampStepV / 2)) {
        throw new Error(`The supply reads back ${describeV(state.levelV)} after it was set to ${describeV(writtenV)}`);
      }
      const atV = presentV(state, writtenV ?? state.levelV);
      this.ramp = { fromV: this.ramp?.fromV ?? atV, toV, atV };
      if (writtenV === toV || Math.abs(state.levelV - toV) < resolutionV / 2) break;
      const { rampStepV, rampRateVPerS } = this.plan;
      const leftV = Math.abs(toV - atV);
      const stepV = Math.min(rampStepV, rampRateVPerS * LONGEST_DWELL_S, leftV);
      signal.throwIfAborted();
      writtenV = stepV === leftV ? toV : atV + Math.sign(toV - atV) * stepV;
      await this.setLevel(writtenV);
      await sleep((1000 * stepV) / rampRateVPerS, undefined, { signal });
    }
    this.ramp = undefined;
  }

  /** True if the state is a trip. */
  private latch({ isOn, isLimited, complianceA, levelV, cutBy }: OutputState): boolean {
    const wentOff = this.isExpectedOn && !isOn;
    this.isExpectedOn = isOn;
    if (isOn) this.isPoweredDown = false;
    if (!isLimited && !wentOff) return false;
    const what = isLimited
      ? `reached its current limit of ${describeA(complianceA)} at ${describeV(levelV)}`
      : `went off by ${cutBy ?? 'its interlock or protection, or at its front panel'}`;
    this.trip ??= { what, atMs: Date.now() };
    return true;
  }

  private read(): Promise<OutputState> {
    return this.output.read(this.plan, this.isShuttingDown);
  }

  private async setLevel(levelV: number): Promise<void> {
    await this.output.setLevel(levelV);
    this.applied.levelV = Number(levelV.toFixed(3));
  }

  private async writeCompliance(): Promise<void> {
    const { complianceA } = this.plan;
    await this.output.setCompliance(complianceA);
    const readBackA = (await this.read()).complianceA;
    if (!isSameCompliance(readBackA, complianceA)) {
      throw new Error(`The current limit reads back as ${describeA(readBackA)}, not ${describeA(complianceA)}`);
    }
    this.applied.complianceA = complianceA;
  }
}
