import { sentences } from '../../common/text/errors.js';
import { flagsOf, type RunEndReason, type RunFlag } from '../../common/runs/runs.js';
import type { RunSummary } from '../formats/raw/read-run.js';
import { countsOf, type RunEnding } from '../campaign/store/run-store.js';

const NO_COUNTS = { bytes: null, packets: null, lostPackets: null, events: null, tracks: null };

/** For a run of which nothing is known yet, or nothing can be read. */
export function emptyEnding(
  status: RunEnding['status'],
  endReason: RunEndReason | null,
  problem: string | null,
): RunEnding {
  const nothing = { files: [], flags: [], runEvents: [], acquisition: null, ...NO_COUNTS };
  return { status, endReason, problem, endedAtMs: null, ...nothing };
}

/** By what its raw file says. */
export function endingOf(file: string, summary: RunSummary, ...flags: RunFlag[]): RunEnding {
  const { status, endedAtMs, events, reason, problems } = summary;
  // The last accounts of an interrupted run are older than its last packets.
  const acquisition = status === 'interrupted' ? null : summary.final;
  return {
    status,
    endedAtMs: Math.round(endedAtMs),
    endReason: (reason as RunEndReason | null) ?? 'crash',
    problem: sentences(...(status === 'interrupted' ? ['The run was never closed.'] : []), ...problems) || null,
    files: [file],
    flags: [...flagsOf(events, acquisition), ...flags],
    runEvents: events,
    acquisition,
    ...(acquisition ? countsOf(acquisition) : NO_COUNTS),
    bytes: summary.sizeB,
  };
}
