import type { AcquisitionStatus } from '../../../common/runs/acquisition.js';
import { formatNumber } from '../../../common/text/format.js';
import type { HistogramSet } from '../../../common/histograms/histogram.js';
import type { Performance, PointResult } from '../../../common/procedures/scans.js';
import { type Setup, telescopeSettingsOf } from '../../../common/setup/setup.js';
import { correctedEfficiency } from '../../../common/statistics/corrected-efficiency.js';
import { poissonInterval, UPPER_LIMIT_COUNTS } from '../../../common/statistics/poisson.js';
import { sum } from '../../../common/statistics/sum.js';
import { QUIET } from '../../pipelines/telescope/mupix/quiet-hits.js';

export function efficiencyOf({ summary }: AcquisitionStatus, plane: string | null): PointResult['efficiency'] {
  const counts = summary?.planes.find(({ name }) => name === plane)?.efficiency;
  const estimate = counts && correctedEfficiency(counts);
  return estimate ? { total: counts.total, matched: counts.matched, accidental: counts.accidental, ...estimate } : null;
}

export function cutsOf({ summary }: AcquisitionStatus, plane: string | null, setup: Setup): string | null {
  const found = summary?.planes.find(({ name }) => name === plane);
  if (!found) return null;
  const [match, edge] = [found.efficiency.matchUm, found.efficiency.edgeUm].map((pair) =>
    pair.map((sizeUm) => formatNumber(sizeUm)).join(' × '),
  );
  const window = summary!.detectorTimeS === null ? '' : ` · window ${telescopeSettingsOf(setup).timeWindowNs} ns`;
  return `match ±${match} µm · edge cut ${edge} µm${window} · ${found.maskedPixels} masked pixels left out`;
}

export function noiseOf(histograms: HistogramSet | null, plane: string | null, pixels: number): PointResult['noise'] {
  const bins = histograms?.find(`quiet-hits/${plane}`)?.bins;
  if (!bins || bins[QUIET.exposureNs] === 0 || pixels === 0) return null;
  const [hits, exposureS] = [bins[QUIET.hits], bins[QUIET.exposureNs] / 1e9];
  const isUpperLimit = hits === 0;
  const [value, low, high] = (
    isUpperLimit ? [UPPER_LIMIT_COUNTS, 0, UPPER_LIMIT_COUNTS] : [hits, ...poissonInterval(hits)]
  ).map((count) => count / pixels / exposureS);
  return { hits, pixels, exposureS, value, interval: [low, high], isUpperLimit };
}

/** The times of lost or dropped packets are left out of an efficiency. Those of late hits are not known. */
export function hasLateHits({ trigger }: AcquisitionStatus): boolean {
  return trigger?.accounts.some(({ dropped }) => dropped['too late'] > 0) ?? false;
}

export function performanceOf({ trigger, elapsedS }: AcquisitionStatus): Performance | null {
  if (!trigger || elapsedS === 0) return null;
  const { events, deadlineMisses, latency, accounts } = trigger;
  const droppedShares = accounts.map(({ dropped, received }) => sum(Object.values(dropped)) / (received || 1));
  const { p50Ms, p99Ms, maxMs } = latency.total;
  return {
    eventRateHz: events / elapsedS,
    latencyMs: events > 0 ? { p50: p50Ms, p99: p99Ms, max: maxMs } : null,
    missedShare: events > 0 ? deadlineMisses / events : 0,
    droppedShare: Math.max(0, ...droppedShares),
  };
}
