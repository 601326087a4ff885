import { type ReactNode, useMemo } from 'react';
import type { ControlSnapshot } from '../../common/run-control.js';
import { live, useControl } from '../engine/live.js';
import { Store, useStore } from '../engine/store.js';
import { XyPlot, type XyPoint } from '../plots/xy-plot.js';

const [X, Y] = [{ title: 'Bias, without sign [V]' }, { title: 'Leakage [µA]' }];

/** The latest current at each whole volt, by supply. */
const curves = new Store<Record<string, readonly XyPoint[]>>({});

function record({ devices }: ControlSnapshot): void {
  for (const { name, readings, isConnected } of devices) {
    const [biasV, leakageA] = (['bias', 'leakage'] as const).map(
      (role) => readings.find((reading) => reading.role === role)?.value ?? null,
    );
    if (!isConnected || biasV === null || leakageA === null) continue;
    const point = { x: Math.abs(biasV), y: 1e6 * Math.abs(leakageA) };
    const points = curves.state[name] ?? [];
    if (points.at(-1)?.x === point.x && points.at(-1)?.y === point.y) continue;
    curves.update({ [name]: [...points.filter(({ x }) => Math.round(x) !== Math.round(point.x)), point] });
  }
}

// From the start, because a ramp may be commanded from any view.
live.subscribe(() => live.state.control && record(live.state.control));

/** Leakage against bias, as the ramps that this window has seen have traced it. */
export function BiasCurves(): ReactNode {
  const all = useStore(curves, (state) => state);
  const series = useMemo(() => Object.entries(all).map(([label, points]) => ({ label, points })), [all]);
  const limits = useControl(({ devices }) =>
    devices
      .filter(({ readings }) => readings.some(({ role }) => role === 'leakage'))
      .flatMap(({ name, values }) =>
        values
          .filter(({ path, applied }) => /\.compliance/.test(path) && applied !== null)
          .map(({ applied }) => `${name}: compliance ${Number((1e6 * Number(applied)).toPrecision(3))} µA`),
      )
      .join(' · '),
  );
  return (
    <div className="stack">
      <XyPlot
        title="IV curve"
        caption={limits}
        x={X}
        y={Y}
        series={series}
        emptyReason="It is traced while the bias ramps"
      />
    </div>
  );
}
