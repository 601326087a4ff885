import { useQuery } from '@tanstack/react-query';
import { memo, type ReactNode, useMemo, useState } from 'react';
import { clopperPearson } from '../../common/statistics/clopper-pearson.js';
import { normalShare } from '../../common/statistics/normal.js';
import type { SCurveResult, TrimResult } from '../../common/procedures/tuning.js';
import { api } from '../engine/api.js';
import { formatFixed } from '../format.js';
import { pixelMarks } from '../plots/picking.js';
import { ValueMapPlot } from '../plots/value-map-plot.js';
import { XyPlot, type XySeries } from '../plots/xy-plot.js';
import { distribution, inMillivolts } from './distribution.js';

const FIT_POINTS = 100;
const RETRY_MS = 1000;
const PIXELS = { title: 'Pixels' };
const [THRESHOLD, NOISE] = ['Threshold (mV of injection)', 'Noise (mV of injection)'];

interface PlotsProps<Result> {
  id: number;
  result: Result;
  origin: string;
}

function PixelCurve({ id, result, origin, pixel }: PlotsProps<SCurveResult> & { pixel: number }): ReactNode {
  const { data: hits = [] } = useQuery({
    queryKey: ['s-curve', id, pixel],
    queryFn: () => api.tunings.response.query({ id, pixel }),
    placeholderData: (previous) => previous,
    // The maps appear before the hits behind them are stored.
    refetchInterval: ({ state }) => state.data === undefined && RETRY_MS,
  });
  const { injectionsV, pulses, columns } = result;
  const [thresholdV, errorV, noiseV] = [result.thresholdV[pixel], result.thresholdErrorV[pixel], result.noiseV[pixel]];
  const measured = hits.map((count, step) => ({
    x: 1000 * injectionsV[step],
    y: count / pulses,
    interval: count > pulses ? undefined : clopperPearson(count, pulses)!,
  }));
  const series: XySeries[] = [{ label: 'Measured', shape: 'points', points: measured }];
  const facts = [{ label: 'Fit', value: 'none: failed, masked or not pulsed' }];
  if (thresholdV !== null && errorV !== null && noiseV !== null) {
    const atV = (index: number): number =>
      injectionsV[0] + ((injectionsV.at(-1)! - injectionsV[0]) * index) / (FIT_POINTS - 1);
    const points = Array.from({ length: FIT_POINTS }, (_, index) => ({
      x: 1000 * atV(index),
      y: normalShare((atV(index) - thresholdV) / noiseV),
    }));
    series.push({ label: 'Fit', shape: 'line', points });
    const [threshold, error, noise] = [thresholdV, errorV, noiseV].map((value) => formatFixed(1000 * value, 1));
    facts.splice(
      0,
      1,
      { label: 'Threshold', value: `${threshold} ± ${error} mV` },
      { label: 'Noise', value: `${noise} mV` },
    );
  }
  return (
    <XyPlot
      title={`S-curve of column ${pixel % columns}, row ${Math.floor(pixel / columns)}`}
      caption={`${pulses} pulses a step · click a pixel on a map`}
      x={{ title: 'Injection (mV)' }}
      y={{ title: 'Hits per pulse' }}
      {...{ origin, series, facts }}
    />
  );
}

const Distribution = memo(function Distribution(props: {
  title: string;
  xTitle: string;
  origin: string;
  series: XySeries[];
}): ReactNode {
  return <XyPlot {...props} x={{ title: props.xTitle }} y={PIXELS} hidesCount />;
});

export const ThresholdPlots = memo(function ThresholdPlots({
  id,
  result,
  origin,
}: PlotsProps<SCurveResult | TrimResult>): ReactNode {
  const trimming = result.kind === 'trim' ? result : undefined;
  const curves = result.kind === 'trim' ? result.after : result;
  const { columns, rows } = curves;
  const [pixel, setPixel] = useState(() =>
    Math.max(
      0,
      curves.thresholdV.findIndex((value) => value !== null),
    ),
  );
  const drawn = useMemo(() => {
    const outline = (label: string, values: (number | null)[], width?: number): XySeries => ({
      label,
      shape: 'line',
      points: distribution(values, width),
    });
    const [thresholds, noises] = [inMillivolts(curves.thresholdV), inMillivolts(curves.noiseV)];
    // One width for both, so that their heights compare.
    const width = trimming && (1000 * trimming.before.threshold.rmsV) / 8;
    const before = trimming ? [outline('Before', inMillivolts(trimming.before.thresholdV), width)] : [];
    const thresholdSeries = [outline(trimming ? 'Trimmed' : '', thresholds, width), ...before];
    return {
      thresholds,
      noises,
      thresholdSeries,
      noiseSeries: [outline('', noises)],
      trimSeries: [outline('', trimming?.trims ?? [], 1)],
    };
  }, [curves, trimming]);
  const layers = useMemo(
    () => [{ label: 'Shown pixel', tone: 'strong' as const, marks: pixelMarks([pixel], columns) }],
    [pixel, columns],
  );
  const map = (title: string, zTitle: string, values: (number | null)[]): ReactNode => (
    <ValueMapPlot
      {...{ title, zTitle, values, columns, rows, origin, layers }}
      onPick={(block) => setPixel(block.rows[0] * columns + block.columns[0])}
    />
  );
  return (
    <div className="plot-row">
      <Distribution title="Thresholds" xTitle={THRESHOLD} origin={origin} series={drawn.thresholdSeries} />
      {trimming && <Distribution title="Trims" xTitle="Trim" origin={origin} series={drawn.trimSeries} />}
      {map('Threshold map', THRESHOLD, drawn.thresholds)}
      <PixelCurve id={id} result={curves} origin={origin} pixel={pixel} />
      {map('Noise map', NOISE, drawn.noises)}
      <Distribution title="Noise" xTitle={NOISE} origin={origin} series={drawn.noiseSeries} />
    </div>
  );
});
