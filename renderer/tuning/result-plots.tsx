import { type ReactNode, useMemo } from 'react';
import { type IvResult, type NoiseResult, noisyPixels } from '../../common/procedures/tuning.js';
import { DataTable } from '../components/data-table.js';
import { Panel } from '../components/panel.js';
import { api } from '../engine/api.js';
import { usePolled } from '../engine/polled.js';
import { formatCount, formatNumber, formatQuantity, formatRate } from '../format.js';
import { HistogramPlot } from '../plots/histogram-plot.js';
import { pixelMarks } from '../plots/picking.js';
import { ValueMapPlot } from '../plots/value-map-plot.js';
import { XyPlot } from '../plots/xy-plot.js';

const RANKED_PIXELS = 10;

export function NoisePlots({
  result,
  maxRateHz,
  isAccepted,
  origin,
}: {
  result: NoiseResult;
  maxRateHz: number;
  isAccepted: boolean;
  origin: string;
}): ReactNode {
  const { columns, rows, hits, exposureS } = result;
  const values = useMemo(() => hits.map((count) => (count ? count / exposureS : null)), [hits, exposureS]);
  const ranked = useMemo(
    () => [...hits.keys()].filter((pixel) => hits[pixel]).sort((a, b) => hits[b]! - hits[a]!),
    [hits],
  );
  const noisy = useMemo(() => new Set(noisyPixels(result, maxRateHz)), [result, maxRateHz]);
  const layers = useMemo(() => {
    const masked = [...hits.keys()].filter((pixel) => hits[pixel] === null);
    return [
      {
        label: isAccepted ? 'Masked by this scan' : 'To be masked',
        tone: 'strong' as const,
        marks: pixelMarks(
          [...noisy].sort((a, b) => a - b),
          columns,
        ),
      },
      { label: 'Masked before', tone: 'changed' as const, marks: pixelMarks(masked, columns) },
    ];
  }, [hits, noisy, columns, isAccepted]);
  const caption = `Without beam, ${formatNumber(exposureS)} s · grey: no hit`;
  return (
    <div className="plot-row">
      <ValueMapPlot
        title="Noise map"
        zTitle="Rate (Hz)"
        startsLog
        {...{ caption, origin, columns, rows, values, layers }}
      />
      <Panel title="Noisiest pixels" remark={ranked.length === 0 ? 'No pixel has fired.' : undefined}>
        <DataTable
          rows={ranked.slice(0, RANKED_PIXELS)}
          columns={[
            { title: 'Column, row', cell: (pixel) => `${pixel % columns}, ${Math.floor(pixel / columns)}` },
            { title: 'Hits', cell: (pixel) => formatCount(hits[pixel]!) },
            { title: 'Rate', cell: (pixel) => formatRate(values[pixel]) },
            { title: 'Mask', cell: (pixel) => (noisy.has(pixel) ? 'yes' : 'no') },
          ]}
        />
      </Panel>
    </div>
  );
}

export function IvPlot({ result: { points, complianceA }, origin }: { result: IvResult; origin: string }): ReactNode {
  const measured = points.map(({ voltageV, currentA }) => ({ x: Math.abs(voltageV), y: 1e9 * Math.abs(currentA) }));
  return (
    <XyPlot
      title="IV curve"
      origin={origin}
      x={{ title: 'Bias, without sign (V)' }}
      y={{ title: 'Leakage current (nA)', log: true }}
      series={[{ label: '', points: measured }]}
      facts={[{ label: 'Current limit', value: formatQuantity(complianceA, 'A') }]}
    />
  );
}

export function TimingPlots({ run, origin }: { run: number; origin: string }): ReactNode {
  const { data: specs = [] } = usePolled(['timing-plots', run], () => api.runs.histograms.query({ run }), false);
  return (
    <div className="plot-row">
      {specs
        .filter(({ kind }) => kind === 'time-reference')
        .map((spec) => (
          <HistogramPlot key={spec.id} source={`run/${run}`} spec={spec} origin={origin} />
        ))}
    </div>
  );
}
