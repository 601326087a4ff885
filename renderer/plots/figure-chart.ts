import uPlot from 'uplot';
import { formatTick } from '../format.js';
import { type Figure, fractionOf, type Scale, ticksOf, type Zoom } from './figure.js';
import { paintMap } from './map-image.js';
import { curveColour, MAP_COLOURS, type Palette } from './palette.js';

export interface ChartEvents {
  /** null asks for the whole range. */
  onZoom: (zoom: Zoom | null) => void;
  /** Empty when the cursor leaves. */
  onReadOut: (text: string) => void;
}

export interface Size {
  width: number;
  height: number;
}

/** Shorter drags are slips of the hand. */
const MIN_DRAG_PX = 6;
const FONT_FAMILY = '"Inter Variable", system-ui, sans-serif';

/** What uPlot cannot change once it is built. */
function structureOf({ x, y, curves, map }: Figure, palette: Palette, remPx: number): string {
  const styles = curves.map(({ shape, colour, filled, dashed }) => [shape, colour, filled, dashed]);
  return JSON.stringify([x.title, y.title, y.log, styles, map !== undefined, palette.text, remPx]);
}

function dataOf({ x, y, curves }: Figure): uPlot.AlignedData {
  if (curves.length === 0) return [[...x.range], [null, null]];
  const drawable = (values: (number | null)[]): (number | null)[] =>
    y.log ? values.map((value) => (value === null ? null : Math.max(value, y.range[0] / 10))) : values;
  return uPlot.join(curves.map((curve) => [curve.x, drawable(curve.y)]));
}

/** Draws figures into an element. uPlot supplies axes, cursor and drag for curves and colour maps alike. */
export class FigureChart {
  private plot: uPlot | undefined;
  private figure!: Figure;
  private structure = '';
  private readonly mapCanvas = document.createElement('canvas');

  constructor(
    private readonly host: HTMLElement,
    private readonly events: ChartEvents,
  ) {}

  show(figure: Figure, palette: Palette, size: Size, remPx: number): void {
    if (figure.map && figure !== this.figure) paintMap(figure.map, this.mapCanvas);
    this.figure = figure;
    const structure = structureOf(figure, palette, remPx);
    if (this.plot === undefined || structure !== this.structure) {
      this.plot?.destroy();
      this.structure = structure;
      this.plot = new uPlot(this.options(palette, size, remPx), dataOf(figure), this.host);
      return;
    }
    if (size.width !== this.plot.width || size.height !== this.plot.height) this.plot.setSize(size);
    this.plot.setData(dataOf(figure));
  }

  dispose(): void {
    this.plot?.destroy();
    this.plot = undefined;
  }

  private options(palette: Palette, size: Size, remPx: number): uPlot.Options {
    const { x, y, curves, map } = this.figure;
    const font = `${Math.round(0.75 * remPx)}px ${FONT_FAMILY}`;
    const axis = (title: string, sizeRem: number, splits: (plot: uPlot) => number[]): uPlot.Axis => ({
      label: title,
      font,
      labelFont: font,
      labelSize: Math.round(1.15 * remPx),
      size: Math.round(sizeRem * remPx),
      gap: 3,
      space: 1,
      stroke: palette.text,
      grid: { show: map === undefined, stroke: palette.grid, width: 1 },
      ticks: { stroke: palette.frame, width: 1, size: 4 },
      splits,
      filter: (_, ticks) => ticks,
      values: (_, ticks) => ticks.map(formatTick),
    });
    const series = curves.map((curve): uPlot.Series => {
      const colour = curveColour(palette, curve.colour);
      return {
        stroke: colour,
        fill: curve.filled ? `${colour}38` : undefined,
        dash: curve.dashed ? [6, 4] : undefined,
        width: remPx / 11,
        paths: curve.shape === 'steps' ? uPlot.paths.stepped?.({ align: 1 }) : undefined,
        points: { show: false },
      };
    });
    return {
      ...size,
      padding: [Math.round(0.5 * remPx), Math.round((map ? 4.9 : 1.2) * remPx), 0, 0],
      legend: { show: false },
      scales: {
        x: { time: false, range: () => [...this.figure.x.range] },
        y: { distr: y.log ? 3 : 1, range: () => [...this.figure.y.range] },
      },
      axes: [
        axis(x.title, 1.4, (plot) => ticksOf(this.figure.x, Math.max(4, plot.width / (5 * remPx)))),
        axis(y.title, 3, (plot) => ticksOf(this.figure.y, Math.max(4, plot.height / (3.5 * remPx)))),
      ],
      series: [{}, ...(series.length > 0 ? series : [{}])],
      cursor: {
        y: map !== undefined,
        points: { show: false },
        drag: { x: true, y: map !== undefined, setScale: false },
        bind: {
          dblclick: () => () => {
            this.events.onZoom(null);
            return null;
          },
        },
      },
      hooks: {
        draw: [(plot) => this.drawMapAndFrame(plot, palette, remPx)],
        setSelect: [(plot) => this.zoomToSelection(plot)],
        setCursor: [(plot) => this.readOut(plot)],
      },
    };
  }

  private zoomToSelection(plot: uPlot): void {
    const { left, top, width, height } = plot.select;
    const isMap = this.figure.map !== undefined;
    plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    if (width < MIN_DRAG_PX || (isMap && height < MIN_DRAG_PX)) return;
    this.events.onZoom({
      x: [plot.posToVal(left, 'x'), plot.posToVal(left + width, 'x')],
      y: isMap ? [plot.posToVal(top + height, 'y'), plot.posToVal(top, 'y')] : undefined,
    });
  }

  private readOut(plot: uPlot): void {
    const { left = -1, top = -1 } = plot.cursor;
    this.events.onReadOut(left < 0 ? '' : this.figure.readOut(plot.posToVal(left, 'x'), plot.posToVal(top, 'y')));
  }

  private drawMapAndFrame(plot: uPlot, palette: Palette, remPx: number): void {
    const { ctx: context, bbox: box } = plot;
    context.save();
    if (this.figure.map) {
      context.imageSmoothingEnabled = false;
      context.drawImage(this.mapCanvas, box.left, box.top, box.width, box.height);
      drawColourBar(context, box, this.figure.map.z, palette, remPx * uPlot.pxRatio);
    }
    context.setLineDash([]);
    context.lineWidth = 1;
    context.strokeStyle = palette.frame;
    context.strokeRect(box.left - 0.5, box.top - 0.5, box.width + 1, box.height + 1);
    context.restore();
  }
}

function drawColourBar(
  context: CanvasRenderingContext2D,
  box: uPlot.BBox,
  z: Scale,
  palette: Palette,
  remPx: number,
): void {
  const left = box.left + box.width + 0.5 * remPx;
  const bottom = box.top + box.height;
  const gradient = context.createLinearGradient(0, bottom, 0, box.top);
  MAP_COLOURS.forEach((colour, stop) => gradient.addColorStop(stop / (MAP_COLOURS.length - 1), colour));
  context.fillStyle = gradient;
  context.fillRect(left, box.top, 0.6 * remPx, box.height);

  context.fillStyle = palette.text;
  context.font = `${Math.round(0.75 * remPx)}px ${FONT_FAMILY}`;
  context.textAlign = 'left';
  context.textBaseline = 'middle';
  for (const tick of ticksOf(z, 4)) {
    context.fillText(formatTick(tick), left + 0.85 * remPx, bottom - fractionOf(z, tick) * box.height);
  }
  context.save();
  context.translate(left + 3.6 * remPx, box.top + box.height / 2);
  context.rotate(-Math.PI / 2);
  context.textAlign = 'center';
  context.fillText(z.title, 0, 0);
  context.restore();
}
