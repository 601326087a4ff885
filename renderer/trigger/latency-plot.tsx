import type { ReactNode } from 'react';
import { LATENCY_BINS, type TriggerStatus } from '../../common/trigger/trigger.js';
import { XyPlot } from '../plots/xy-plot.js';

const X = { title: 'Total latency [ms]', log: true };
const Y = { title: 'Events per bin', log: true };

const latencyAtMs = (bin: number): number => LATENCY_BINS.fromMs * 10 ** (bin / LATENCY_BINS.perDecade);

export function LatencyPlot({
  status: { latencyCounts = [], deadlineMs },
  origin,
}: {
  status: TriggerStatus;
  origin: string;
}): ReactNode {
  const points = latencyCounts.map((count, bin) => ({ x: latencyAtMs(bin + 0.5), y: count || null }));
  const filledMs = [deadlineMs, ...points.filter(({ y }) => y).map(({ x }) => x)];
  return (
    <XyPlot
      title="Latency histogram"
      origin={origin}
      x={{ ...X, range: [Math.min(...filledMs) / 3, 3 * Math.max(...filledMs)] }}
      y={Y}
      series={[{ label: '', points }]}
      layers={[{ label: 'Deadline', tone: 'strong', marks: [{ x: [deadlineMs, deadlineMs] }] }]}
    />
  );
}
