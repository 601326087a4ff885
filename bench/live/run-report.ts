import { type SourceLag, sourceLagOf } from '../../common/devices/source-lag.js';
import type { AcquisitionStatus, RunStatus } from '../../common/runs/acquisition.js';
import { figureValue } from '../../common/runs/figures.js';
import type { RunRecord } from '../../common/runs/runs.js';
import type { EmulatorTruth } from '../../common/setup/simulation.js';
import type { BackendIdentity } from '../../common/trigger/trigger.js';
import type { ConsoleCounts } from './console-client.js';

/** What a benchmark keeps of one run. */
export interface RunReport {
  run: number;
  status: RunStatus;
  backend: BackendIdentity | null;
  packets: { sent: number; received: number; recorded: number | 'off' };
  /** On the way to a decision, by stage and reason. */
  dropped: Record<string, number>;
  events: number;
  batches: number;
  deadlineMisses: number;
  /** By stage: the median, 99 %, 99.9 % and the maximum. */
  insideMs: Record<string, number[] | undefined>;
  /** The readings of the trigger processor. */
  outside: Record<string, number | null | undefined>;
  lag: SourceLag | null;
  /** `beamS` leaves out the time in which a repeated beam is simulated, and `skippedS` is the part of it without beam. */
  emulator: { particles: number; beamS: number; skippedS: number };
  /** Reconstructed, over `beamS`. */
  tracksPerS?: number;
  shadowCheck: AcquisitionStatus['shadowCheck'];
  figures: Record<string, number | null>;
  console?: ConsoleCounts;
}

export function runReport(record: RunRecord, truth: EmulatorTruth, console: ConsoleCounts | undefined): RunReport {
  const { run, status, acquisition, readings = [] } = record;
  if (!acquisition) throw new Error(`Run ${run} ended without accounts.`);
  const { sources, trigger, shadowCheck, figures, recording } = acquisition;
  const total = (field: 'sent' | 'received' | 'recorded'): number =>
    sources.reduce((sum, source) => sum + (source[field] ?? 0), 0);
  const dropped: Record<string, number> = {};
  for (const account of trigger?.accounts ?? []) {
    for (const [reason, count] of Object.entries(account.dropped)) {
      if (count > 0) dropped[`${account.stage}: ${reason}`] = count;
    }
  }
  const stages = Object.entries(trigger?.latency ?? {});
  const outside = readings.filter(({ deviceKind }) => deviceKind === 'trigger-processor');
  const { particles, elapsedS, skippedS, startUpS = 0 } = truth;
  const tracks = figureValue(figures, 'tracks');
  return {
    run,
    status,
    backend: trigger?.backend ?? null,
    packets: {
      sent: total('sent'),
      received: total('received'),
      recorded: recording.isOff ? 'off' : total('recorded'),
    },
    dropped,
    events: trigger?.events ?? 0,
    batches: trigger?.batches ?? 0,
    deadlineMisses: trigger?.deadlineMisses ?? 0,
    insideMs: Object.fromEntries(stages.map(([stage, it]) => [stage, [it.p50Ms, it.p99Ms, it.p999Ms, it.maxMs]])),
    outside: Object.fromEntries(outside.map(({ path, value }) => [path.split('.')[1], value])),
    lag: sourceLagOf(readings),
    emulator: { particles, beamS: elapsedS - startUpS, skippedS: skippedS - startUpS },
    tracksPerS: tracks ? Math.round(tracks / (elapsedS - startUpS)) : undefined,
    shadowCheck,
    figures: Object.fromEntries(figures.slice(0, 3).map(({ id, value }) => [id, value])),
    console,
  };
}
