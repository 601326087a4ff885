import { useEffect, useState } from 'react';
import type { Size } from './figure-chart.js';
import type { Zoom } from '../../common/plots/figure.js';

/** How the user is looking at one plot. */
export interface PlotView {
  zoom: Zoom | null;
  setZoom: (zoom: Zoom | null) => void;
  log: boolean;
  setLog: (log: boolean) => void;
  /** The element that the chart fills. */
  host: HTMLElement | null;
  setHost: (host: HTMLElement | null) => void;
  /** In CSS pixels; null until laid out. */
  size: Size | null;
  isVisible: boolean;
}

export function usePlotView(startsLog = false): PlotView {
  const [zoom, setZoom] = useState<Zoom | null>(null);
  const [log, setLog] = useState(startsLog);
  const [host, setHost] = useState<HTMLElement | null>(null);
  const [size, setSize] = useState<Size | null>(null);
  const [isVisible, setVisible] = useState(false);

  useEffect(() => {
    if (host === null) return undefined;
    const resizes = new ResizeObserver(() => {
      const { clientWidth: width, clientHeight: height } = host;
      if (width > 0 && height > 0) setSize({ width, height });
    });
    const crossings = new IntersectionObserver((entries) => setVisible(entries[entries.length - 1].isIntersecting));
    resizes.observe(host);
    crossings.observe(host);
    return () => {
      resizes.disconnect();
      crossings.disconnect();
    };
  }, [host]);

  return { zoom, setZoom, log, setLog, host, setHost, size, isVisible };
}
