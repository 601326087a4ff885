import type { AlarmCondition } from '../../common/devices/devices.js';
import { formatDuration } from '../../common/text/format.js';

/** A time service slews the clock by far less between two looks. */
const MIN_STEP_MS = 2000;
const HOLD_MS = 10_000;

/** Notices when the computer's clock is set, by comparing it with the monotonic one. */
export class ClockWatch {
  private offsetMs: number | undefined;
  private step: { byMs: number; atSteadyMs: number } | undefined;

  check(nowMs: number, steadyMs: number): AlarmCondition[] {
    const byMs = nowMs - steadyMs - (this.offsetMs ?? nowMs - steadyMs);
    this.offsetMs = nowMs - steadyMs;
    if (Math.abs(byMs) >= MIN_STEP_MS) this.step = { byMs, atSteadyMs: steadyMs };
    const { step } = this;
    if (!step || steadyMs - step.atSteadyMs > HOLD_MS) return [];
    const how = step.byMs < 0 ? 'was set back' : 'was set forward, or the computer slept,';
    return [
      {
        code: 'clock-step',
        severity: 'warning',
        what: `This computer's clock ${how} by ${formatDuration(Math.abs(step.byMs) / 1000)}.`,
        remedy:
          'The lengths of runs are not affected, but times in the log and the trends jump. Check the time service.',
      },
    ];
  }
}
