import { describe, expect, it } from 'vitest';
import { ArrivalClock } from './arrival-clock.js';

const HOUR_MS = 3_600_000;

class Host {
  monotonicMs = 5000;
  calendarAheadMs = 1e12;
  private readonly clock = new ArrivalClock((timesMs) => timesMs.set([this.stampMs, this.monotonicMs]));

  get stampMs(): number {
    return this.monotonicMs + this.calendarAheadMs;
  }

  stampAt(monotonicMs: number): number {
    this.monotonicMs = monotonicMs;
    return this.stampMs;
  }

  convertAt(monotonicMs: number, stampsMs: number[], isDrained = true): number[] {
    const timesMs = Float64Array.from(stampsMs);
    this.monotonicMs = monotonicMs;
    this.clock.convert(timesMs, timesMs.length, isDrained);
    return [...timesMs];
  }
}

describe('ArrivalClock', () => {
  it.each([0, 100, -100, HOUR_MS, -HOUR_MS])('gives true times around a step of the calendar by %d ms', (stepMs) => {
    const host = new Host();
    const before = [host.stampAt(9000), host.stampAt(9001)];
    host.calendarAheadMs += stepMs;
    const after = host.stampAt(9002);
    expect(host.convertAt(9003, [before[0]], false)).toEqual([9000]);
    expect(host.convertAt(9004, [before[1], after])).toEqual([9001, 9002]);
    expect(host.convertAt(20_000, [host.stampAt(10_000)])).toEqual([10_000]);
  });

  it('keeps a stamp that fits no setting between the previous arrival and the present', () => {
    const host = new Host();
    const stampMs = host.stampAt(6000);
    expect(host.convertAt(6010, [stampMs, stampMs - HOUR_MS, stampMs + HOUR_MS])).toEqual([6000, 6000, 6010]);
  });
});
