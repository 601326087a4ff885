import { type Curve, type Figure, fractionOf, type MarkLayer, type Scale } from './figure.js';
import { curveColour, MARK_COLOURS, type Palette } from './palette.js';

export interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

/** An SVG path with its paint. A canvas draws it as well. */
export interface Ink {
  path: string;
  stroke?: string;
  fill?: { colour: string; opacity: number };
  dashed?: boolean;
}

interface Placement {
  box: Box;
  toX: (x: number) => number;
  toY: (y: number) => number;
  /** Device pixels to a pixel of the design. */
  unit: number;
}

/** Beyond this many points, markers shrink so as not to merge. */
const CROWDED_POINTS = 150;
/** A single pixel of a large matrix is still to be seen. */
const MIN_MARK_SIZE = 4;

/** Shapes tell curves apart where colours do not. In the order of the curve colours. */
export const MARKERS: readonly { symbol: string; path: (radius: number) => string }[] = [
  { symbol: '●', path: (r) => `m${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0` },
  { symbol: '■', path: (r) => `m${-r} ${-r}h${2 * r}v${2 * r}h${-2 * r}z` },
  { symbol: '▲', path: (r) => `m0 ${-r}l${r} ${2 * r}h${-2 * r}z` },
  { symbol: '◆', path: (r) => `m0 ${-r}l${r} ${r}l${-r} ${r}l${-r} ${-r}z` },
  { symbol: '▶', path: (r) => `m${r} 0l${-2 * r} ${r}v${-2 * r}z` },
];

function lineOf({ x, y, shape, isUpperLimit }: Curve, { toX, toY }: Placement, baseline?: number): string {
  const isDrawn = (index: number): boolean => (y[index] ?? null) !== null && !isUpperLimit?.[index];
  let path = '';
  y.forEach((value, index) => {
    if (value === null || !isDrawn(index)) return;
    const left = toX(x[index]);
    if (isDrawn(index - 1)) path += 'L';
    else path += baseline === undefined ? 'M' : `M${left} ${baseline}L`;
    path += `${left} ${toY(value)}`;
    if (shape === 'steps' && index + 1 < x.length) path += `H${toX(x[index + 1])}`;
    if (baseline !== undefined && !isDrawn(index + 1)) path += `V${baseline}z`;
  });
  return path;
}

function pointInks(curve: Curve, colour: string, { toX, toY, unit }: Placement): Ink[] {
  const radius = (curve.x.length > CROWDED_POINTS ? 1.5 : 3.5) * unit;
  const marker = MARKERS[curve.colour % MARKERS.length].path(radius);
  const arrow = `m${-4 * unit} 0h${8 * unit}m${-4 * unit} 0v${14 * unit}m${-3 * unit} ${-5 * unit}l${3 * unit} ${5 * unit}l${3 * unit} ${-5 * unit}`;
  let [markers, bars] = ['', ''];
  curve.y.forEach((y, index) => {
    if (y === null) return;
    const left = toX(curve.x[index]);
    const interval = curve.intervals?.[index];
    if (curve.isUpperLimit?.[index]) bars += `M${left} ${toY(y)}${arrow}`;
    else markers += `M${left} ${toY(y)}${marker}`;
    if (interval) bars += `M${left} ${toY(interval[0])}V${toY(interval[1])}`;
  });
  return [
    { path: bars, stroke: colour },
    { path: markers, fill: { colour, opacity: 1 } },
  ];
}

function curveInks(curve: Curve, palette: Palette, placement: Placement): Ink[] {
  const colour = curveColour(palette, curve.colour);
  const { shape, filled, dashed } = curve;
  const { top, height } = placement.box;
  return [
    ...(filled ? [{ path: lineOf(curve, placement, top + height), fill: { colour, opacity: 0.22 } }] : []),
    ...(shape === 'points' ? [] : [{ path: lineOf(curve, placement), stroke: colour, dashed }]),
    ...(shape.endsWith('points') ? pointInks(curve, colour, placement) : []),
  ];
}

function layerInk({ marks, tone, isShade }: MarkLayer, { box, toX, toY, unit }: Placement): Ink {
  let path = '';
  for (const { x, y } of marks) {
    const [left, right] = [toX(x[0]), toX(x[1])];
    const [top, bottom] = y ? [toY(y[1]), toY(y[0])] : [box.top - 2 * unit, box.top + box.height + 2 * unit];
    if (right < box.left || left > box.left + box.width || bottom < box.top || top > box.top + box.height) continue;
    const least = y ? MIN_MARK_SIZE * unit : 0;
    const [width, height] = [Math.max(least, right - left), Math.max(least, bottom - top)];
    path += `M${(left + right - width) / 2} ${(top + bottom - height) / 2}h${width}v${height}h${-width}z`;
  }
  const colour = MARK_COLOURS[tone];
  return { path, stroke: isShade ? undefined : colour, fill: { colour, opacity: 0.15 } };
}

/** The curves and marks of a figure, laid into a box. The caller clips them to it. */
export function inksOf(figure: Figure, box: Box, palette: Palette, unit: number): Ink[] {
  // Zero has no place on a log scale: it goes well outside the box.
  const share = (scale: Scale, value: number): number =>
    scale.log && value <= 0 ? -0.1 : Math.max(-1000, Math.min(1000, fractionOf(scale, value)));
  const rounded = (pixels: number): number => Math.round(100 * pixels) / 100;
  const placement: Placement = {
    box,
    unit,
    toX: (x) => rounded(box.left + share(figure.x, x) * box.width),
    toY: (y) => rounded(box.top + (1 - share(figure.y, y)) * box.height),
  };
  return [
    ...(figure.layers ?? []).map((layer) => layerInk(layer, placement)),
    ...figure.curves.flatMap((curve) => curveInks(curve, palette, placement)),
  ].filter(({ path }) => path !== '');
}
