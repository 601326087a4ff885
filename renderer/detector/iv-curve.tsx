import { type ReactNode, useMemo } from 'react';
import { live } from '../engine/live.js';
import { Store, useStore } from '../engine/store.js';
import { XyPlot, type XyPoint } from '../plots/xy-plot.js';

const MAX_POINTS = 2000;
/** A smaller move is the same point, measured again. */
const MIN_STEP_V = 0.2;

/** By supply. Gathered whichever view is open, because a ramp is often started from another. */
const curves = new Store<{ setupName?: string; points: Partial<Record<string, readonly XyPoint[]>> }>({ points: {} });

live.subscribe(() => {
  const { control } = live.state;
  if (!control) return;
  if (control.setup.name !== curves.state.setupName) curves.update({ setupName: control.setup.name, points: {} });
  for (const { name, isConnected, readings } of control.devices) {
    const [biasV, leakageA] = ['bias', 'leakage'].map((role) => readings.find((one) => one.role === role)?.value);
    if (!isConnected || typeof biasV !== 'number' || typeof leakageA !== 'number') continue;
    const points = curves.state.points[name] ?? [];
    const [point, last] = [{ x: Math.abs(biasV), y: 1e6 * Math.abs(leakageA) }, points.at(-1)];
    if (last?.x === point.x && last.y === point.y) continue;
    const isAtRest = last !== undefined && Math.abs(last.x - point.x) < MIN_STEP_V;
    const kept = points.slice(-MAX_POINTS, isAtRest ? -1 : undefined);
    curves.update({
      points: { ...curves.state.points, [name]: [...kept, isAtRest ? { ...point, x: last.x } : point] },
    });
  }
});

const AXES = { x: { title: 'Bias, without sign [V]' }, y: { title: 'Leakage current [µA]' } };

export function IvCurve({ device }: { device: string }): ReactNode {
  const points = useStore(curves, (state) => state.points[device]);
  const series = useMemo(() => [{ label: '', points: (points ?? []).toSorted((a, b) => a.x - b.x) }], [points]);
  return (
    <XyPlot
      title={`${device} · IV curve`}
      caption="As read while this window was open; a ramp adds charging current"
      emptyReason="It is drawn as the supply ramps"
      series={series}
      {...AXES}
    />
  );
}
