import type { SourceLag } from '../../common/devices/source-lag.js';
import type { RunReport } from '../live/run-report.js';

/** An emulator whose lag takes more of the deadline than this leaves the engine no fair chance. */
const FAIR_LAG_SHARE = 0.5;

/** `kept`, or who did not keep up. */
export type Outcome = 'kept' | 'engine' | 'emulator' | 'both';

/** One run at one rate. */
export interface Trial {
  rateHz: number;
  outcome: Outcome;
  events: number;
  /** Events that were sent, and whose decision did not come back. */
  lostEvents: number;
  /** Null if no decision came back. */
  outside: { p50Ms: number; p99Ms: number; p999Ms: number; maxMs: number } | null;
  insideP999Ms: number | null;
  lag: SourceLag | null;
}

/** A rate is kept if all of its events were sent and decided, and 99.9 % of them in time as seen from outside. */
export function judge(report: RunReport, rateHz: number, deadlineMs: number): Trial {
  const { outside: readings, lag, packets, emulator } = report;
  const [p50Ms, p99Ms, p999Ms, maxMs] = ['p50', 'p99', 'p999', 'max'].map((id) => readings[`latency_${id}`] ?? NaN);
  const outside = Number.isNaN(p50Ms) ? null : { p50Ms, p99Ms, p999Ms, maxMs };
  const insideP999Ms = report.events > 0 ? (report.insideMs.total?.[2] ?? null) : null;
  const lostEvents = Math.max(0, emulator.particles - (readings.decisions ?? 0));
  // A fragment that is lost, or too late for its event, still leaves that event a decision.
  const hasLostData =
    report.status !== 'complete' || packets.received < packets.sent || Object.keys(report.dropped).length > 0;

  const hasEmulatorFailed = emulator.skippedS > 0 || (readings.dropped_packets ?? 0) > 0;
  const isKept = !hasEmulatorFailed && !hasLostData && lostEvents === 0 && p999Ms < deadlineMs;
  const isEmulatorLate = hasEmulatorFailed || (lag?.p999Ms ?? 0) > FAIR_LAG_SHARE * deadlineMs;
  const isEngineLate = hasLostData || report.events < emulator.particles || (insideP999Ms ?? Infinity) >= deadlineMs;
  const limit = !isEmulatorLate ? 'engine' : isEngineLate ? 'both' : 'emulator';
  return {
    rateHz,
    outcome: isKept ? 'kept' : limit,
    events: emulator.particles,
    lostEvents,
    outside,
    insideP999Ms,
    lag,
  };
}
