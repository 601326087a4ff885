import type { AlarmRecord } from '../../../common/alarms/alarms.js';
import type { ShiftReport } from '../../../common/logbook/logbook.js';
import type { RunEndReason, RunListing } from '../../../common/runs/runs.js';

export type Span = readonly [fromMs: number, toMs: number];

export interface TimedRun extends Pick<RunListing, 'startedAtMs' | 'endReason'> {
  endedAtMs: number;
  /** Why none of it counts, such as a tag. */
  discarded?: string;
}

/** A time without beam, or one that lacked it for this share. */
export type BeamGap = readonly [fromMs: number, toMs: number, share?: number];

const AFTER_A_RUN: Partial<Record<RunEndReason, string>> = {
  fault: 'No run, after a fault',
  crash: 'No run, after the engine died',
  shutdown: 'No run, after the engine was closed',
  'ramp-down': 'No run, after a ramp-down',
};

function within([fromMs, toMs]: Span, [earliestMs, latestMs]: Span): Span {
  return [Math.max(fromMs, earliestMs), Math.min(toMs, latestMs)];
}

/** Spans with a value each. Where they overlap, the one that began first holds. */
class Timeline<Value> {
  private readonly entries: { span: Span; value: Value }[] = [];
  private next = 0;

  constructor(entries: { span: Span; value: Value }[]) {
    for (const { span, value } of entries.toSorted((a, b) => a.span[0] - b.span[0])) {
      const rest = within(span, [this.entries.at(-1)?.span[1] ?? -Infinity, Infinity]);
      if (rest[0] < rest[1]) this.entries.push({ span: rest, value });
    }
  }

  /** Cuts a span into pieces with one value each, or none. Ask in the order of time: it never looks back. */
  *piecesOf([fromMs, toMs]: Span): Generator<{ span: Span; value?: Value }> {
    for (let atMs = fromMs; atMs < toMs;) {
      while (this.entries[this.next]?.span[1] <= atMs) this.next++;
      const { span: [startMs, endMs] = [Infinity, Infinity], value } = this.entries.at(this.next) ?? {};
      const untilMs = Math.min(toMs, startMs > atMs ? startMs : endMs);
      yield { span: [atMs, untilMs], value: startMs > atMs ? undefined : value };
      atMs = untilMs;
    }
  }
}

/** Splits a span into good beam time, which is a run with beam and without an error alarm, and the rest by cause. */
export function accountTime(
  shift: Span,
  runs: readonly TimedRun[],
  noBeam: readonly BeamGap[],
  alarms: readonly AlarmRecord[],
): Pick<ShiftReport, 'goodS' | 'lost'> {
  const gaps = new Timeline(noBeam.map(([fromMs, toMs, share = 1]) => ({ span: [fromMs, toMs], value: share })));
  const faults = new Timeline(
    alarms
      .filter(({ severity }) => severity === 'error')
      .map(({ code, sinceMs, clearedAtMs }) => ({
        span: [sinceMs, clearedAtMs ?? Infinity],
        value: `Error alarm: ${code.replaceAll('-', ' ')}`,
      })),
  );
  /** By cause; null is good beam time. */
  const totalsMs = new Map<string | null, number>();
  const count = (cause: string | null, [fromMs, toMs]: Span, share = 1): void => {
    if (fromMs < toMs && share > 0) totalsMs.set(cause, (totalsMs.get(cause) ?? 0) + share * (toMs - fromMs));
  };

  const inOrder = runs.toSorted((a, b) => a.startedAtMs - b.startedAtMs);
  count('No run', within([-Infinity, inOrder[0]?.startedAtMs ?? Infinity], shift));
  inOrder.forEach(({ startedAtMs, endedAtMs, endReason, discarded = null }, index) => {
    const untilNext = within([startedAtMs, inOrder[index + 1]?.startedAtMs ?? Infinity], shift);
    for (const fault of faults.piecesOf(within([startedAtMs, endedAtMs], untilNext))) {
      for (const { span, value: shareWithout = 0 } of gaps.piecesOf(fault.span)) {
        count(fault.value ?? discarded, span, 1 - shareWithout);
        count('No beam', span, shareWithout);
      }
    }
    count((endReason && AFTER_A_RUN[endReason]) ?? 'No run', within([endedAtMs, Infinity], untilNext));
  });
  const lost = [...totalsMs].flatMap(([cause, lostMs]) => (cause === null ? [] : { cause, lostS: lostMs / 1000 }));
  return { goodS: (totalsMs.get(null) ?? 0) / 1000, lost: lost.sort((a, b) => b.lostS - a.lostS) };
}
