import { memo, type ReactNode, useEffect, useMemo } from 'react';
import { tableText, type Table } from '../../common/text/table.js';
import type { Area } from './figure-chart.js';
import type { Fact, MarkLayer } from '../../common/plots/figure.js';
import { PlotCard } from './plot-card.js';
import { usePlotView } from './use-plot-view.js';
import { nearestPoint, type XyData, xyFigure, type XyPoint, xyTable } from '../../common/plots/xy-figure.js';

export type { XyAxis, XyPoint, XySeries } from '../../common/plots/xy-figure.js';

interface XyPlotProps extends XyData {
  title: string;
  /** Printed under the plot and in exports. */
  caption?: string;
  /** Where the data come from, for exports. */
  origin?: string;
  /** Printed after the number of points. */
  facts?: readonly Fact[];
  /** For outlines, whose corners are no measurements. */
  hidesCount?: boolean;
  /** Lines and bands, such as run boundaries. */
  layers?: readonly MarkLayer[];
  /** Shown in place of "No data". */
  emptyReason?: string;
  /** What CSV and JSON hold, where the points are drawn from other numbers. */
  table?: () => Table;
  /** A click hands over the nearest point. */
  onPick?: (point: XyPoint) => void;
}

/** Curves of points, with error bars and upper limits. Memoise `series` where the parent renders often. */
export const XyPlot = memo(function XyPlot(props: XyPlotProps): ReactNode {
  const { title, caption, origin, x, y, series, facts, layers, emptyReason, hidesCount, onPick } = props;
  const view = usePlotView(y.log);
  const figure = useMemo(() => {
    const plain = xyFigure({ x, y, series }, view.zoom, view.log);
    const reason = plain.emptyReason && (emptyReason ?? plain.emptyReason);
    return {
      ...plain,
      layers,
      facts: [...plain.facts.slice(hidesCount ? 1 : 0), ...(facts ?? [])],
      emptyReason: reason,
    };
  }, [x, y, series, facts, layers, emptyReason, hidesCount, view.zoom, view.log]);

  const { setZoom } = view;
  useEffect(() => setZoom(null), [setZoom, x.title]);

  const pick = (area: Area): void => {
    const nearest = nearestPoint(props, figure, area.x[0], area.y[0]);
    if (nearest) onPick?.(nearest.point);
  };
  return (
    <PlotCard
      title={title}
      caption={caption}
      origin={origin}
      figure={figure}
      view={view}
      onClick={onPick && pick}
      numbers={(format) => new Blob([tableText(props.table?.() ?? xyTable(props), format)])}
    />
  );
});
