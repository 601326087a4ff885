import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { DeviceMessage, DeviceReport, DeviceStatus } from '../../common/devices/devices.js';
import { InputError, messageOf } from '../../common/text/errors.js';
import { SerialQueue } from '../runtime/serial-queue.js';
import type { Device } from './device.js';

export interface LinkTiming {
  timeoutMs: number;
  pollMs: number;
  /** The wait between attempts to connect doubles from the first to the longest. */
  firstRetryMs: number;
  longestRetryMs: number;
}

/** A device at rest is polled this many times less often, which keeps an idle engine quiet. */
const RESTING_POLL_FACTOR = 4;
/** For this many polls after a call, its readings are still settling. */
const SETTLING_POLLS = 10;

const NO_REPORT: DeviceReport = { identity: null, values: [], readings: [], conditions: [], objections: [] };

async function within<Result>(timeoutMs: number, work: Promise<Result>): Promise<Result> {
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`no answer within ${timeoutMs / 1000} s`)), timeoutMs);
  });
  return Promise.race([work, timeout]).finally(() => clearTimeout(timer));
}

/** Keeps one device connected and polled, for ever, and passes it one call at a time. */
export class DeviceLink extends EventEmitter<{
  connected: [];
  lost: [];
  restored: [hadLostSettings: boolean];
  message: [DeviceMessage];
}> {
  /** Once set, the device's settings are verified after every reconnection. */
  isConfigured = false;
  isInRun = false;
  parts: DeviceStatus[] = [];
  private ramps = 0;
  private settlingPolls = SETTLING_POLLS;
  private isConnected = false;
  private linkError: string | null = null;
  private report = NO_REPORT;
  private polledAtMs: number | null = null;
  private readonly queue = new SerialQueue();
  private readonly closing = new AbortController();
  private readonly kept: Promise<void>;

  constructor(
    readonly name: string,
    readonly kind: string,
    readonly device: Device,
    private readonly timing: LinkTiming,
  ) {
    super();
    this.kept = this.keepConnected();
  }

  get status(): DeviceStatus {
    const { name, kind, isConnected, linkError, polledAtMs } = this;
    return { ...this.report, name, kind, isConnected, linkError, polledAtMs };
  }

  /** Waits for the link if need be. A failure names the device and the `action`. */
  async call<Result>(action: string, work: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    try {
      await this.whenConnected(signal);
      return await this.inTurn(work);
    } catch (error) {
      throw this.named(action, error);
    } finally {
      this.settlingPolls = SETTLING_POLLS;
    }
  }

  /** A ramp may take any time, and polls go on meanwhile; it times out only if it stands still. */
  async ramp(action: string, work: (signal: AbortSignal) => Promise<void>, signal: AbortSignal): Promise<void> {
    const { timeoutMs, pollMs } = this.timing;
    const stalled = new AbortController();
    let watch: NodeJS.Timeout | undefined;
    this.ramps++;
    try {
      await this.whenConnected(signal);
      await this.queue.whenIdle();
      let last = { atV: this.report.ramp?.atV, sinceMs: performance.now() };
      watch = setInterval(() => {
        const atV = this.report.ramp?.atV;
        if (atV !== last.atV) last = { atV, sinceMs: performance.now() };
        else if (performance.now() - last.sinceMs > timeoutMs + 2 * pollMs) stalled.abort();
      }, pollMs);
      const ending = AbortSignal.any([signal, stalled.signal, this.closing.signal]);
      ending.throwIfAborted();
      const ramping = work(ending);
      // A driver that ignores the abort must not hold up a ramp-down.
      await Promise.race([ramping, once(ending, 'abort').then(() => within(timeoutMs, ramping))]);
      ending.throwIfAborted();
    } catch (error) {
      throw this.named(action, stalled.signal.aborted ? new Error(`no progress within ${timeoutMs / 1000} s`) : error);
    } finally {
      clearInterval(watch);
      this.ramps--;
      this.settlingPolls = SETTLING_POLLS;
    }
  }

  /** Reads back now, so that the status shows what a call has just done. */
  async refresh(): Promise<void> {
    if (this.isConnected) await this.poll().catch((error) => this.lose(error));
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.kept;
  }

  private get isAtRest(): boolean {
    const { conditions, ramp } = this.report;
    // A device with parts passes their messages on, and may follow runs that another system starts.
    const isEventful = conditions.length > 0 || ramp !== undefined || this.parts.length > 0;
    return !this.isInRun && this.ramps === 0 && this.settlingPolls <= 0 && !isEventful;
  }

  private async keepConnected(): Promise<void> {
    const { signal } = this.closing;
    const { pollMs, firstRetryMs, longestRetryMs } = this.timing;
    const pause = (ms: number): Promise<void> => sleep(ms, undefined, { signal }).catch(() => {});
    let retryMs = firstRetryMs;
    let wasConnected = false;
    while (!signal.aborted) {
      try {
        await this.inTurn(() => this.device.connect());
        const hadLostSettings = this.isConfigured && (await this.inTurn(() => this.device.verify()));
        await this.poll();
        [this.isConnected, this.linkError, retryMs] = [true, null, firstRetryMs];
        if (wasConnected) this.emit('restored', hadLostSettings);
        wasConnected = true;
        this.emit('connected');
        for (let turn = 1; this.isConnected && !signal.aborted; turn++) {
          await pause(pollMs);
          if (signal.aborted || (this.isAtRest && turn % RESTING_POLL_FACTOR !== 0)) continue;
          this.settlingPolls--;
          await this.refresh();
        }
      } catch (error) {
        this.lose(error);
      }
      await this.inTurn(() => this.device.disconnect()).catch(() => {});
      await pause(retryMs);
      retryMs = Math.min(2 * retryMs, longestRetryMs);
    }
    this.isConnected = false;
  }

  private async poll(): Promise<void> {
    const { parts = [], messages = [], ...report } = await this.inTurn(() => this.device.poll());
    [this.report, this.parts, this.polledAtMs] = [report, parts, Date.now()];
    for (const message of messages) this.emit('message', message);
  }

  private lose(error: unknown): void {
    this.linkError = messageOf(error);
    if (!this.isConnected) return;
    this.isConnected = false;
    this.emit('lost');
  }

  private async whenConnected(signal?: AbortSignal): Promise<void> {
    signal?.throwIfAborted();
    if (this.isConnected) return;
    const givingUp = new AbortController();
    const timer = setTimeout(() => givingUp.abort(), this.timing.timeoutMs);
    try {
      const signals = [givingUp.signal, this.closing.signal, ...(signal ? [signal] : [])];
      await once(this, 'connected', { signal: AbortSignal.any(signals) });
    } catch {
      throw new Error(`it is not connected (${this.linkError ?? 'no answer yet'}). Check its power, cable and address`);
    } finally {
      clearTimeout(timer);
    }
  }

  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.queue.run(() => within(this.timing.timeoutMs, work()));
  }

  private named(action: string, error: unknown): Error {
    if (error instanceof InputError) return error;
    return new Error(`${this.name} could not ${action}: ${messageOf(error).replace(/\.$/, '')}.`, { cause: error });
  }
}
