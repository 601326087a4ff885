import { HEARTBEAT_MS } from '../../formats/mupix/packet.js';

/** Then the registers get their turn. */
const WORK_BUDGET_MS = 5;
/** Time further behind than this is given up. */
const MAX_LAG_NS = 250e6;

export interface PacedWork {
  /** How far it has come. */
  doneNs(): number;
  /** Does a little, but not beyond `limitNs`. */
  advance(limitNs: number): void;
  skipTo(timeNs: number): void;
  /** Called once in a heartbeat. False ends the pacing. */
  beat(): boolean;
}

/** Keeps work abreast of the wall clock, without ever holding the thread for long. */
export class Pacer {
  private readonly originMs = performance.now();
  private periodMs = HEARTBEAT_MS;
  private timer: NodeJS.Timeout | undefined;
  private followUp: NodeJS.Immediate | undefined;

  constructor(private readonly work: PacedWork) {}

  get wallNs(): number {
    return Math.floor((performance.now() - this.originMs) * 1e6);
  }

  get isActive(): boolean {
    return this.timer !== undefined;
  }

  start(): void {
    this.timer ??= setInterval(() => {
      this.catchUp();
      if (!this.work.beat()) this.stop();
    }, this.periodMs);
  }

  setPeriod(periodMs: number): void {
    this.periodMs = periodMs;
    this.stop();
    this.start();
  }

  stop(): void {
    clearInterval(this.timer);
    clearImmediate(this.followUp);
    this.timer = this.followUp = undefined;
  }

  /** What does not fit in one budget follows as soon as the thread is free. */
  catchUp(): void {
    const { work, wallNs } = this;
    if (work.doneNs() < wallNs - MAX_LAG_NS) work.skipTo(wallNs - MAX_LAG_NS);
    const untilMs = performance.now() + WORK_BUDGET_MS;
    while (work.doneNs() < wallNs && performance.now() < untilMs) work.advance(wallNs);
    if (work.doneNs() >= wallNs) return;
    this.followUp ??= setImmediate(() => {
      this.followUp = undefined;
      this.catchUp();
    });
  }
}
