import type { Performance } from '../../../common/procedures/scans.js';
import type { AcquisitionStatus } from '../../../common/runs/acquisition.js';
import { sum } from '../../../common/statistics/sum.js';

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
