import { Modal, useComputedColorScheme } from '@mantine/core';
import { type KeyboardEvent, type ReactNode, useCallback, useEffect, useRef, useState } from 'react';
import 'uplot/dist/uPlot.min.css';
import { messageOf } from '../../common/text/errors.js';
import type { TableFormat } from '../../common/text/table.js';
import { attachPlot } from '../engine/note-draft.js';
import { figureUrl } from './export-figure.js';
import { type Area, FigureChart } from './figure-chart.js';
import { type Figure, valueAt } from '../../common/plots/figure.js';
import { KEYS_HELP, zoomAfter } from './keyboard-zoom.js';
import { legendOf } from '../../common/plots/legend.js';
import { PALETTES } from '../../common/plots/palette.js';
import { isClick } from './picking.js';
import { type ExportFormat, PlotToolbar } from './plot-toolbar.js';
import './plots.css';
import { fileNameOf, saveAs } from './save-file.js';
import type { PlotView } from './use-plot-view.js';

interface PlotCardProps {
  title: string;
  /** Printed under the plot and in exports: cuts, or how to read it. */
  caption?: string;
  /** Where the data come from, for exports. */
  origin?: string;
  figure: Figure | null;
  /** Why the figure is missing or out of date. */
  problem?: string;
  view: PlotView;
  /** More buttons for the toolbar. */
  tools?: ReactNode;
  /** Opens the plot in a window of its own. */
  onDetach?: () => void;
  /** Takes clicks and drags, so that zooming needs Shift. */
  onPick?: (area: Area) => void;
  /** Takes clicks only. */
  onClick?: (area: Area) => void;
  /** What is plotted, as a file. */
  numbers?: (format: TableFormat) => Blob | Promise<Blob>;
}

function pick({ onPick, onClick }: PlotCardProps, area: Area): boolean {
  const take = onPick ?? (isClick(area) ? onClick : undefined);
  take?.(area);
  return take !== undefined;
}

/** Returns whether the key meant something. */
function followKey(props: PlotCardProps, key: string): boolean {
  const { figure, view } = props;
  if (figure === null) return false;
  if (key === 'Enter') {
    const [x, y] = [valueAt(figure.x, 0.5), valueAt(figure.y, 0.5)];
    return pick(props, { x: [x, x], y: [y, y] });
  }
  if (key.toLowerCase() === 'l') {
    view.setLog(!view.log);
    return true;
  }
  const zoom = zoomAfter(key, figure, view.zoom);
  if (zoom !== undefined) view.setZoom(zoom);
  return zoom !== undefined;
}

async function attach({ figure, title, origin, caption }: PlotCardProps): Promise<void> {
  const url = figure && (await figureUrl(figure, title, [origin, caption].filter(Boolean).join(' · '), 'svg'));
  if (url) await attachPlot(origin ? `${title} (${origin})` : title, url);
}

async function save({ figure, title, origin, caption, numbers }: PlotCardProps, format: ExportFormat): Promise<void> {
  const content =
    format === 'csv' || format === 'json'
      ? await numbers?.(format)
      : figure && (await figureUrl(figure, title, [origin, caption].filter(Boolean).join(' · '), format));
  if (content) saveAs(content, fileNameOf(`${origin ?? ''} ${title}`, format));
}

/** The frame that every plot shares: title, numbers, tools, cursor read-out and enlargement. */
export function PlotCard(props: PlotCardProps): ReactNode {
  const { title, caption, figure, problem, view } = props;
  const { host, setHost, size, isVisible } = view;
  const palette = PALETTES[useComputedColorScheme('dark', { getInitialValueInEffect: false })];
  const [isEnlarged, setEnlarged] = useState(false);
  const [exportProblem, setExportProblem] = useState<string>();
  const chart = useRef<FigureChart>(null);
  const readOut = useRef<HTMLOutputElement>(null);
  const card = useRef<HTMLElement>(null);
  // Lets the chart and the toolbar outlive the figures, which change five times a second.
  const latest = useRef(props);
  useEffect(() => {
    latest.current = props;
  });

  useEffect(() => {
    if (host === null) return undefined;
    const created = new FigureChart(host, {
      onZoom: (zoom) => latest.current.view.setZoom(zoom),
      onPick: (area) => pick(latest.current, area),
      // Written past React: the cursor moves far more often than anything else changes.
      onReadOut: (text) => readOut.current?.replaceChildren(text),
    });
    chart.current = created;
    return () => created.dispose();
  }, [host]);

  useEffect(() => {
    if (figure === null) chart.current?.dispose();
    if (figure === null || size === null || host === null || !isVisible) return;
    const remPx = Math.round(parseFloat(getComputedStyle(document.documentElement).fontSize));
    chart.current?.show(figure, palette, size, remPx);
  }, [figure, palette, size, host, isVisible]);

  const onResetZoom = useCallback(() => latest.current.view.setZoom(null), []);
  const onExport = useCallback((format: ExportFormat | 'note'): void => {
    setExportProblem(undefined);
    const done = format === 'note' ? attach(latest.current) : save(latest.current, format);
    done.catch((error: unknown) => setExportProblem(`The export failed: ${messageOf(error)}`));
  }, []);
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.ctrlKey || event.metaKey || event.altKey || !followKey(props, event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    chart.current?.centreCursor();
  };

  const notice = problem ?? exportProblem ?? (figure === null ? 'Loading…' : figure.emptyReason);
  const content = (
    <>
      <div className="plot-heading">
        <h3 title={title}>{title}</h3>
        <PlotToolbar
          log={view.log}
          isZoomed={view.zoom !== null}
          isEnlarged={isEnlarged}
          onLog={view.setLog}
          hasNumbers={props.numbers !== undefined}
          tools={props.tools}
          onResetZoom={onResetZoom}
          onEnlarge={setEnlarged}
          onDetach={props.onDetach}
          onExport={onExport}
        />
      </div>
      <div className="plot-facts">
        {figure?.facts.map(({ label, value }) => (
          <span key={label}>
            {label} <b data-fact={label}>{value}</b>
          </span>
        ))}
      </div>
      <div className="plot-area">
        <div
          className="plot-host"
          ref={setHost}
          role="application"
          aria-label="Drawing"
          aria-description={KEYS_HELP}
          tabIndex={0}
          data-picks={props.onPick !== undefined}
          onKeyDown={onKeyDown}
        />
        {notice !== undefined && <p className="plot-notice">{notice}</p>}
      </div>
      <div className="plot-footer">
        <output ref={readOut} aria-live="off" />
        <div title={caption}>
          {figure !== null &&
            legendOf(figure, palette).map(({ label, colour, symbol }, position) => (
              <span key={position} className="plot-key">
                <i style={{ color: colour }} data-symbol={symbol} aria-hidden />
                {label}
              </span>
            ))}
          {caption}
        </div>
      </div>
    </>
  );

  const close = (): void => {
    setEnlarged(false);
    card.current?.focus();
  };
  return (
    <figure className="panel plot" aria-label={title} ref={card} tabIndex={-1}>
      {isEnlarged ? (
        <Modal.Root opened onClose={close} size="96vw" xOffset={0} yOffset={0} classNames={{ inner: 'plot-modal' }}>
          <Modal.Overlay />
          <Modal.Content aria-label={title}>
            <div className="panel plot plot-enlarged">{content}</div>
          </Modal.Content>
        </Modal.Root>
      ) : (
        content
      )}
    </figure>
  );
}
