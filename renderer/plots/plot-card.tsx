import { Modal, useComputedColorScheme } from '@mantine/core';
import { type ReactNode, useCallback, useEffect, useRef, useState } from 'react';
import 'uplot/dist/uPlot.min.css';
import { messageOf } from '../../common/errors.js';
import { exportFigure, type ExportFormat } from './export-figure.js';
import { FigureChart } from './figure-chart.js';
import type { Figure } from './figure.js';
import { curveColour, PALETTES } from './palette.js';
import { PlotToolbar } from './plot-toolbar.js';
import './plots.css';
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
}

/** The frame that every plot shares: title, numbers, tools, cursor read-out and enlargement. */
export function PlotCard({ title, caption, origin, figure, problem, view }: PlotCardProps): ReactNode {
  const { host, setHost, size, isVisible, setZoom } = view;
  const palette = PALETTES[useComputedColorScheme('dark', { getInitialValueInEffect: false })];
  const [isEnlarged, setEnlarged] = useState(false);
  const [exportProblem, setExportProblem] = useState<string>();
  const chart = useRef<FigureChart>(null);
  const readOut = useRef<HTMLOutputElement>(null);
  const shownFigure = useRef<Figure>(null);
  const card = useRef<HTMLElement>(null);

  useEffect(() => {
    if (host === null) return undefined;
    const created = new FigureChart(host, {
      onZoom: setZoom,
      // Written past React: the cursor moves far more often than anything else changes.
      onReadOut: (text) => readOut.current?.replaceChildren(text),
    });
    chart.current = created;
    return () => created.dispose();
  }, [host, setZoom]);

  useEffect(() => {
    shownFigure.current = figure;
    if (figure === null) chart.current?.dispose();
    if (figure === null || size === null || host === null || !isVisible) return;
    const remPx = Math.round(parseFloat(getComputedStyle(document.documentElement).fontSize));
    chart.current?.show(figure, palette, size, remPx);
  }, [figure, palette, size, host, isVisible]);

  const onExport = useCallback(
    (format: ExportFormat): void => {
      if (shownFigure.current === null) return;
      setExportProblem(undefined);
      exportFigure(shownFigure.current, title, [origin, caption].filter(Boolean).join(' · '), format).catch(
        (error: unknown) => setExportProblem(`The export failed: ${messageOf(error)}`),
      );
    },
    [title, origin, caption],
  );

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
          onZoom={setZoom}
          onEnlarge={setEnlarged}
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
        <div className="plot-host" ref={setHost} />
        {notice !== undefined && <p className="plot-notice">{notice}</p>}
      </div>
      <div className="plot-footer">
        <output ref={readOut} aria-live="off" />
        <div title={caption}>
          {figure !== null &&
            figure.curves.length > 1 &&
            figure.curves.map(({ label, colour, dashed }) => (
              <span key={label} className="plot-key">
                <i style={{ borderColor: curveColour(palette, colour), borderTopStyle: dashed ? 'dotted' : 'solid' }} />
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
