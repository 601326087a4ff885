import type { HistogramView } from '../histograms/histogram-wire.js';
import { axisWindow, rebin } from '../histograms/rebin.js';
import { sum } from '../statistics/sum.js';

/** With fewer entries in the bins that have any, chance leaves many of them empty, and the rest at 0 or 100 %. */
const MIN_MEAN_ENTRIES = 4;
/** A map that is zoomed in this far shows its single bins. */
const MIN_SIDE_BINS = 32;

/** A map of efficiencies or means, with neighbouring bins joined where each has too few entries to be read. */
export function pooledMap(view: HistogramView): HistogramView {
  const { x, y, denominator } = view;
  if (!y || !denominator) return view;
  const [total, entries] = [sum(denominator), Float64Array.from(denominator)];
  for (let factor = 1; ; factor *= 2) {
    const [columns, rows] = [x, y].map((axis) =>
      axisWindow(axis, { maxBins: Math.max(MIN_SIDE_BINS, Math.ceil(axis.bins / factor)) }),
    );
    const pooled = rebin(entries, x.bins, columns, rows);
    const probed = pooled.reduce((bins, count) => bins + Number(count > 0), 0);
    if (total >= MIN_MEAN_ENTRIES * probed || Math.max(x.bins, y.bins) / factor <= MIN_SIDE_BINS) {
      const bins = rebin(Float64Array.from(view.bins), x.bins, columns, rows);
      return { ...view, x: columns.axis, y: rows.axis, bins, denominator: pooled };
    }
  }
}
