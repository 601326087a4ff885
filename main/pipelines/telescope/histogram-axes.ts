// What the declarations of the layers' and the DUTs' histograms share.
import type { Plane } from '../../../common/geometry/geometry.js';
import type { Axis, HistogramSpec } from '../../../common/histograms/histogram.js';
import type { TelescopeSettings } from '../../../common/telescope/telescope.js';
import type { LayerCuts } from './cuts.js';

export type Declaration = Omit<HistogramSpec, 'id' | 'kind' | 'plane'>;
export type Declarations<Names> = Record<Exclude<keyof Names, 'size'>, Declaration>;

const MAX_MAP_SIDE = 1152;
/** Twelve of the largest maps must still fit in the bins that the GPU can address. */
export const MAX_MAP_BINS = 1024 ** 2;
export const RESIDUAL_BINS = 500;

export const centred = (title: string, unit: string | undefined, bins: number, halfWidth: number): Axis => ({
  title,
  unit,
  bins,
  min: -halfWidth,
  max: halfWidth,
});

export const integers = (title: string, first: number, bins: number): Axis => ({
  title,
  bins,
  min: first - 0.5,
  max: first + bins - 0.5,
});

/** Each bin holds a whole number of pixels, or the map would show stripes. */
export function pixelAxis(title: string, pixels: number, maxBins: number): Axis {
  const pixelsPerBin = Math.ceil(pixels / maxBins);
  const bins = Math.ceil(pixels / pixelsPerBin);
  return { title, bins, min: -0.5, max: bins * pixelsPerBin - 0.5 };
}

/** A bin for each pixel, if there is room. */
export function pixelMapAxes({ columns, rows }: Plane, maxBins = MAX_MAP_BINS): { x: Axis; y: Axis } {
  const side = columns * rows > maxBins ? Math.floor(Math.sqrt(maxBins)) : MAX_MAP_SIDE;
  return { x: pixelAxis('Column', columns, side), y: pixelAxis('Row', rows, side) };
}

export function inPixelAxes({ pitchMm }: Plane, settings: TelescopeSettings): { x: Axis; y: Axis } {
  const { inPixelCell, inPixelBinsX, inPixelBinsY } = settings;
  const cell = inPixelCell === 1 ? 'the pixel' : '2 × 2 pixels';
  return {
    x: centred(`Local x in ${cell}`, 'µm', inPixelBinsX, 500 * inPixelCell * pitchMm[0]),
    y: centred(`Local y in ${cell}`, 'µm', inPixelBinsY, 500 * inPixelCell * pitchMm[1]),
  };
}

export const residualAxis = ({ matchMm }: LayerCuts, axis: number, bins: number): Axis =>
  centred(`Cluster − track, local ${'xy'[axis]}`, 'µm', bins, 1000 * matchMm[axis]);

/** All that views need to bin and describe a residual. */
export const residualPeak = (
  layer: LayerCuts & { plane: Plane },
  axis: number,
): Pick<Declaration, 'x' | 'gaussianCore' | 'pitch'> => ({
  x: residualAxis(layer, axis, RESIDUAL_BINS),
  gaussianCore: true,
  pitch: 1000 * layer.plane.pitchMm[axis],
});

export const kindOf = (name: string): string => name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);

export function inOrder(
  order: Partial<Record<string, number>>,
  declarations: Record<string, Declaration>,
  plane?: string,
): HistogramSpec[] {
  return Object.entries(declarations)
    .sort(([a], [b]) => (order[a] ?? 0) - (order[b] ?? 0))
    .map(([name, declaration]) => {
      const kind = kindOf(name);
      return { ...declaration, kind, plane, id: plane === undefined ? kind : `${kind}/${plane}` };
    });
}
