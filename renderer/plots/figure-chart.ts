import uPlot from 'uplot';
import { drawColourBar } from './colour-bar.js';
import { inksOf } from '../../common/plots/figure-inks.js';
import type { Figure, Range, Zoom } from '../../common/plots/figure.js';
import { paintMap } from './map-image.js';
import { FONT_FAMILY, type Palette } from '../../common/plots/palette.js';
import { tickLabel, ticksOf } from '../../common/plots/ticks.js';

/** A click has ranges without width. */
export interface Area {
  x: Range;
  y: Range;
}

export interface ChartEvents {
  /** null asks for the whole range. */
  onZoom: (zoom: Zoom | null) => void;
  /** A click or a drag without Shift. Returns whether it was taken; if not, a drag zooms. */
  onPick: (area: Area) => boolean;
  /** Empty when the cursor leaves. */
  onReadOut: (text: string) => void;
}

export interface Size {
  width: number;
  height: number;
}

/** Shorter drags are slips of the hand. */
const MIN_DRAG_PX = 6;

/** What uPlot cannot change once it is built. */
function structureOf({ x, y, map }: Figure, palette: Palette, remPx: number): string {
  return JSON.stringify([x.title, y.title, x.log, y.log, map !== undefined, palette.text, remPx]);
}

/** The curves are drawn by us, so that screen and export share them. */
const dataOf = ({ x }: Figure): uPlot.AlignedData => [[...x.range], [null, null]];

/** Draws figures into an element. uPlot supplies axes, cursor and drag for curves and colour maps alike. */
export class FigureChart {
  private plot: uPlot | undefined;
  private figure!: Figure;
  private structure = '';
  private isShiftDown = false;
  private pressedAt: { left: number; top: number } | undefined;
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
      const { left = -1, top = -1 } = this.plot?.cursor ?? {};
      this.plot?.destroy();
      this.structure = structure;
      this.plot = new uPlot(this.options(palette, size, remPx), dataOf(figure), this.host);
      // A zoom can change an axis's title, and the keyboard's read-out must outlast that.
      if (left >= 0) this.plot.hooks.ready = [(plot) => plot.setCursor({ left, top })];
      this.followPointer(this.plot);
      return;
    }
    if (size.width !== this.plot.width || size.height !== this.plot.height) this.plot.setSize(size);
    this.plot.setData(dataOf(figure));
  }

  dispose(): void {
    this.plot?.destroy();
    this.plot = undefined;
  }

  /** Puts the cursor in the middle, where the keyboard reads and picks. */
  centreCursor(): void {
    const { plot } = this;
    plot?.setCursor({ left: plot.over.clientWidth / 2, top: plot.over.clientHeight / 2 });
  }

  private followPointer(plot: uPlot): void {
    plot.over.addEventListener('mousedown', (event) => {
      this.isShiftDown = event.shiftKey;
      this.pressedAt = event.button === 0 && event.detail < 2 ? { left: event.clientX, top: event.clientY } : undefined;
    });
    plot.over.addEventListener('mouseup', ({ clientX, clientY }) => {
      const { pressedAt } = this;
      this.pressedAt = undefined;
      if (!pressedAt || this.isShiftDown) return;
      if (Math.max(Math.abs(clientX - pressedAt.left), Math.abs(clientY - pressedAt.top)) >= MIN_DRAG_PX) return;
      const corner = plot.over.getBoundingClientRect();
      const x = plot.posToVal(pressedAt.left - corner.left, 'x');
      const y = plot.posToVal(pressedAt.top - corner.top, 'y');
      this.events.onPick({ x: [x, x], y: [y, y] });
    });
  }

  private options(palette: Palette, size: Size, remPx: number): uPlot.Options {
    const { x, y, map } = this.figure;
    const font = `${Math.round(0.75 * remPx)}px ${FONT_FAMILY}`;
    const axis = (name: 'x' | 'y', sizeRem: number, wanted: (plot: uPlot) => number): uPlot.Axis => ({
      label: this.figure[name].title,
      font,
      labelFont: font,
      labelSize: Math.round(1.15 * remPx),
      size: Math.round(sizeRem * remPx),
      gap: 3,
      space: 1,
      stroke: palette.text,
      grid: { show: map === undefined, stroke: palette.grid, width: 1 },
      ticks: { stroke: palette.frame, width: 1, size: 4 },
      splits: (plot) => ticksOf(this.figure[name], Math.max(4, wanted(plot))),
      filter: (_, ticks) => ticks,
      values: (_, ticks) => ticks.map((tick) => tickLabel(this.figure[name], tick)),
    });
    return {
      ...size,
      padding: [Math.round(0.5 * remPx), Math.round((map ? 4.9 : 1.2) * remPx), 0, 0],
      legend: { show: false },
      scales: {
        x: { time: false, distr: x.log ? 3 : 1, range: () => [...this.figure.x.range] },
        y: { distr: y.log ? 3 : 1, range: () => [...this.figure.y.range] },
      },
      axes: [axis('x', 1.4, (plot) => plot.width / (5 * remPx)), axis('y', 3, (plot) => plot.height / (3.5 * remPx))],
      series: [{}, {}],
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
        draw: [(plot) => this.draw(plot, palette, remPx)],
        setSelect: [(plot) => this.takeSelection(plot)],
        setCursor: [(plot) => this.readOut(plot)],
      },
    };
  }

  private takeSelection(plot: uPlot): void {
    const { left, top, width, height } = plot.select;
    const isMap = this.figure.map !== undefined;
    plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    if (Math.max(width, isMap ? height : 0) < MIN_DRAG_PX) return;
    const x: Range = [plot.posToVal(left, 'x'), plot.posToVal(left + width, 'x')];
    const y: Range = [plot.posToVal(top + height, 'y'), plot.posToVal(top, 'y')];
    if (!this.isShiftDown && this.events.onPick({ x, y })) return;
    if (Math.min(width, height) >= MIN_DRAG_PX) this.events.onZoom({ x, y: isMap ? y : undefined });
  }

  private readOut(plot: uPlot): void {
    const { left = -1, top = -1 } = plot.cursor;
    this.events.onReadOut(left < 0 ? '' : this.figure.readOut(plot.posToVal(left, 'x'), plot.posToVal(top, 'y')));
  }

  private draw(plot: uPlot, palette: Palette, remPx: number): void {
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
    context.beginPath();
    context.rect(box.left, box.top, box.width, box.height);
    context.clip();
    const unit = (remPx / 16) * uPlot.pxRatio;
    context.lineWidth = 1.5 * unit;
    for (const { path, stroke, fill, dashed } of inksOf(this.figure, box, palette, unit)) {
      const shape = new Path2D(path);
      context.setLineDash(dashed ? [6 * unit, 4 * unit] : []);
      context.fillStyle = fill?.colour ?? '';
      context.globalAlpha = fill?.opacity ?? 1;
      if (fill) context.fill(shape);
      context.globalAlpha = 1;
      context.strokeStyle = stroke ?? '';
      if (stroke) context.stroke(shape);
    }
    context.restore();
  }
}
