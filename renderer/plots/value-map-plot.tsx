import { memo, type ReactNode, useMemo } from 'react';
import { tableText } from '../../common/text/table.js';
import type { Area } from './figure-chart.js';
import type { MarkLayer } from '../../common/plots/figure.js';
import { blockOf, closeUp, isClick, type PixelBlock, pixelAxis } from './picking.js';
import { PlotCard } from './plot-card.js';
import { usePlotView } from './use-plot-view.js';
import { type ValueMap, valueMapFigure, valueMapTable } from './value-map-figure.js';

interface ValueMapPlotProps extends ValueMap {
  title: string;
  caption?: string;
  origin?: string;
  startsLog?: boolean;
  /** Drawn over the map; see `pixelMarks`. */
  layers?: readonly MarkLayer[];
  /** Makes a click or a drag pick pixels. Shift with a drag still zooms. */
  onPick?: (block: PixelBlock) => void;
}

/** Smaller pixels cannot be aimed at. */
const MIN_PICKED_PX = 4;

/** A number for each pixel of a matrix, such as its threshold; without `values`, the bare matrix to mark and pick on. */
export const ValueMapPlot = memo(function ValueMapPlot(props: ValueMapPlotProps): ReactNode {
  const { title, caption, origin, columns, rows, values, zTitle, zRange, layers, onPick } = props;
  const view = usePlotView(props.startsLog);
  const figure = useMemo(
    () => ({ ...valueMapFigure({ columns, rows, values, zTitle, zRange }, view.zoom, view.log), layers }),
    [columns, rows, values, zTitle, zRange, layers, view.zoom, view.log],
  );
  const pick = (area: Area): void => {
    const axes = [pixelAxis('Column', columns), pixelAxis('Row', rows)] as const;
    const { width = 0, height = 0 } = view.size ?? {};
    const isTooFine = Math.min(width / figure.map.columns, height / figure.map.rows) < MIN_PICKED_PX;
    if (isClick(area) && isTooFine) view.setZoom(closeUp(area, ...axes));
    else onPick?.(blockOf(area, ...axes));
  };
  return (
    <PlotCard
      title={title}
      caption={[caption, onPick && 'Shift and drag to zoom'].filter(Boolean).join(' · ')}
      origin={origin}
      figure={figure}
      view={view}
      onPick={onPick && pick}
      numbers={values && ((format) => new Blob([tableText(valueMapTable(props), format)]))}
    />
  );
});
