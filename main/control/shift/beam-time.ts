import type { AlarmRecord } from '../../../common/alarms.js';
import type { ShiftReport } from '../../../common/logbook.js';
import type { RunEndReason, RunListing } from '../../../common/runs.js';

export type Span = readonly [fromMs: number, toMs: number];

export interface TimedRun extends Pick<RunListing, 'startedAtMs' | 'endReason'> {
  endedAtMs: number;
  /** Why none of it counts, such as a tag. */
  discarded?: string;
}

interface Claim {
  span: Span;
  /** null: good beam time. */
  cause: string | null;
}

const AFTER_A_RUN: Partial<Record<RunEndReason, string>> = {
  fault: 'No run, after a fault',
  crash: 'No run, after the engine died',
  shutdown: 'No run, after the engine was closed',
  'ramp-down': 'No run, after a ramp-down',
};

function within([fromMs, toMs]: Span, [earliestMs, latestMs]: Span): Span {
  return [Math.max(fromMs, earliestMs), Math.min(toMs, latestMs)];
}

/** Later claims override earlier ones, so that every moment is counted once. */
function claimsOf(run: TimedRun, noBeam: readonly Span[], alarms: readonly AlarmRecord[]): Claim[] {
  const whole: Span = [run.startedAtMs, run.endedAtMs];
  const faults = alarms
    .filter(({ severity }) => severity === 'error')
    .map(({ code, sinceMs, clearedAtMs }) => ({
      span: within([sinceMs, clearedAtMs ?? Infinity], whole),
      cause: `Error alarm: ${code.replaceAll('-', ' ')}`,
    }));
  return [
    { span: [run.endedAtMs, Infinity], cause: (run.endReason && AFTER_A_RUN[run.endReason]) ?? 'No run' },
    { span: whole, cause: run.discarded ?? null },
    ...faults,
    ...noBeam.map((span) => ({ span: within(span, whole), cause: 'No beam' })),
  ];
}

/** Splits a span into good beam time, which is a run with beam and without an error alarm, and the rest by cause. */
export function accountTime(
  shift: Span,
  runs: readonly TimedRun[],
  noBeam: readonly Span[],
  alarms: readonly AlarmRecord[],
): Pick<ShiftReport, 'goodS' | 'lost'> {
  const inOrder = runs.toSorted((a, b) => a.startedAtMs - b.startedAtMs);
  const totalsMs = new Map<string | null, number>();
  const count = (claims: Claim[], part: Span): void => {
    const held = claims
      .map(({ span, cause }) => ({ span: within(span, part), cause }))
      .filter(({ span }) => span[0] < span[1]);
    const edges = [...new Set(held.flatMap(({ span }) => span))].sort((a, b) => a - b);
    edges.slice(1).forEach((toMs, index) => {
      const { cause } = held.findLast(({ span }) => span[0] < toMs && toMs <= span[1])!;
      totalsMs.set(cause, (totalsMs.get(cause) ?? 0) + toMs - edges[index]);
    });
  };
  count([{ span: [-Infinity, inOrder[0]?.startedAtMs ?? Infinity], cause: 'No run' }], shift);
  inOrder.forEach((run, index) => {
    const untilNext = within([run.startedAtMs, inOrder[index + 1]?.startedAtMs ?? Infinity], shift);
    if (untilNext[0] < untilNext[1]) count(claimsOf(run, noBeam, alarms), untilNext);
  });
  const lost = [...totalsMs].flatMap(([cause, lostMs]) => (cause === null ? [] : { cause, lostS: lostMs / 1000 }));
  return { goodS: (totalsMs.get(null) ?? 0) / 1000, lost: lost.sort((a, b) => b.lostS - a.lostS) };
}
