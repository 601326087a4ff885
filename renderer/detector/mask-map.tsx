import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useMemo } from 'react';
import type { MaskKind } from '../../common/setup/editing.js';
import type { PlaneSetup } from '../../common/setup/setup.js';
import { api } from '../engine/api.js';
import { useControl } from '../engine/live.js';
import type { MarkLayer } from '../../common/plots/figure.js';
import { HistogramPlot } from '../plots/histogram-plot.js';
import { type PixelBlock, pixelMarks } from '../plots/picking.js';
import { ValueMapPlot } from '../plots/value-map-plot.js';

export const maskOf = (plane: PlaneSetup, kind: MaskKind): number[] =>
  kind === 'chip' ? plane.chipMask : plane.geometry.maskedPixels;

interface MaskMapProps {
  plane: PlaneSetup;
  kind: MaskKind;
  change: { add: number[]; remove: number[] };
  onPick: (block: PixelBlock) => void;
}

/** The hit map of the current or last run with both masks on it; before any run, the bare matrix. */
export function MaskMap({ plane, kind, change, onPick }: MaskMapProps): ReactNode {
  const { name, columns, rows } = plane.geometry;
  const run = useControl((snapshot) => snapshot.run?.number);
  const revision = useControl(({ state, setup }) => `${state}/${setup.version}`);
  const { data: spec } = useQuery({
    queryKey: ['live-histograms', run, revision],
    queryFn: () => api.control.histograms.query(),
    select: (specs) => specs.find(({ id, x, y }) => id === `hit-map/${name}` && x.bins === columns && y?.bins === rows),
    placeholderData: (previous) => previous,
  });
  const layers = useMemo((): MarkLayer[] => {
    const other = kind === 'chip' ? 'analysis' : 'chip';
    const freed = new Set(change.remove);
    const kept = maskOf(plane, kind).filter((pixel) => !freed.has(pixel));
    return [
      { label: `${other} mask`, tone: 'quiet', marks: pixelMarks(maskOf(plane, other), columns) },
      { label: `${kind} mask`, tone: 'strong', marks: pixelMarks(kept, columns) },
      { label: 'to be masked', tone: 'changed', marks: pixelMarks(change.add, columns) },
    ];
  }, [plane, kind, change, columns]);
  if (spec) return <HistogramPlot source="live" origin={`Run ${run}`} spec={spec} layers={layers} onPick={onPick} />;
  const caption = 'Hits show here once a run is taken';
  return <ValueMapPlot title={`${name} · Pixels`} {...{ caption, columns, rows, layers, onPick }} />;
}
