import { isSimulated } from '../../../common/review/origin.js';
import type { TriggerStatus } from '../../../common/trigger/trigger.js';
import { unplacedNames } from '../../../common/planes/alignment-text.js';
import type { AlignmentReport, PlaneAlignment } from '../../../common/planes/alignment.js';
import type { PlaneSummary, TrackingSummary } from '../../../common/planes/summary.js';
import type { CurrentAnalysis } from '../../control/analyses/analysis-control.js';
import { backendJson } from '../terminal/backend-output.js';
import { dutJson } from './dut-json.js';

const NO_ENTRIES = [null, null];

function planeJson({ residual, efficiency, dut, ...plane }: PlaneSummary): object {
  return {
    name: plane.name,
    is_dut: plane.isDut,
    is_reference: plane.isReference,
    hits: plane.hits,
    clusters: plane.clusters,
    masked: plane.maskedPixels,
    masked_hits: plane.maskedHits,
    position_mm: plane.positionMm,
    orientation_deg: plane.orientationDeg,
    residual_um: {
      mean: residual.meanUm ?? NO_ENTRIES,
      rms: residual.rmsUm ?? NO_ENTRIES,
      core_mean: residual.coreMeanUm ?? NO_ENTRIES,
      core_sigma: residual.coreSigmaUm ?? NO_ENTRIES,
      core_is_misfit: residual.coreIsMisfit ?? NO_ENTRIES,
    },
    efficiency: {
      matched: efficiency.matched,
      total: efficiency.total,
      interval: efficiency.interval ?? NO_ENTRIES,
      accidental: efficiency.accidental,
      in_gaps: efficiency.inGaps ?? 0,
      match_um: efficiency.matchUm,
      edge_um: efficiency.edgeUm,
    },
    ...(dut && dutJson(dut)),
  };
}

function planeAlignmentJson({ name, unplacedReason, held, ...errors }: PlaneAlignment): object {
  return {
    name,
    placed: unplacedReason === undefined,
    reason: unplacedReason ?? null,
    position_error_mm: errors.positionErrorsMm,
    orientation_error_deg: errors.orientationErrorsRad.map((errorRad) => errorRad && (errorRad * 180) / Math.PI),
    held,
  };
}

function alignmentJson(report: AlignmentReport): object {
  const { status, method, reason, notes, hotPixels, iterations, planes = [] } = report;
  return {
    status,
    method,
    reason: reason ?? null,
    notes,
    hot_pixels: hotPixels,
    iterations: iterations.length,
    unplaced: unplacedNames(report),
    planes: planes.map(planeAlignmentJson),
  };
}

export function summaryJson(summary: TrackingSummary | null): object {
  return {
    tracks: summary?.tracks ?? 0,
    ...(summary?.isTrackless && { is_trackless: true }),
    frames: summary?.frames ?? 0,
    showers: summary?.showers ?? 0,
    detector_time_s: summary?.detectorTimeS ?? null,
    planes: summary?.planes.map(planeJson) ?? [],
    cut_flow: summary?.cutFlow ?? [],
  };
}

export function triggerJson(trigger: TriggerStatus | null): object {
  const total = trigger?.latency.total;
  return {
    ...backendJson(trigger?.backend),
    accounts: trigger?.accounts ?? [],
    deadline_misses: trigger?.deadlineMisses ?? 0,
    latency_ms: total ? { p50: total.p50Ms, p99: total.p99Ms, p999: total.p999Ms, max: total.maxMs } : null,
  };
}

/** The output of `analyze telescope --json` and of `replay --json`. Scripts depend on it: add keys, change none. */
export function analysisJson({ id, snapshot }: CurrentAnalysis): object {
  return {
    id,
    status: snapshot.phase,
    mode: snapshot.mode,
    simulated: isSimulated(snapshot),
    timing: snapshot.timing,
    elapsed_s: snapshot.elapsedS,
    ...triggerJson(snapshot.trigger),
    ...summaryJson(snapshot.summary),
    alignment: snapshot.alignment && alignmentJson(snapshot.alignment),
    notes: snapshot.notes,
    out_of_step: (snapshot.outOfStep ?? []).map(({ isCorrected, ...finding }) => ({
      ...finding,
      corrected: isCorrected,
    })),
    alarms: snapshot.alarms.map(({ sinceMs, ...alarm }) => ({ ...alarm, since: new Date(sinceMs).toISOString() })),
  };
}
