import type { WholeHistogram } from './histogram-view.js';
import { binCentre, binMean, efficiencyPercent } from './histogram.js';
import { type Cell, type TableFormat, tableLines } from '../text/table.js';

type Histogram = WholeHistogram<ArrayLike<number>>;

const COLUMNS = ['histogram', 'x', 'x_unit', 'y', 'y_unit', 'count', 'denominator', 'origin', 'efficiency_percent'];
const MEAN_COLUMNS = ['mean', 'mean_unit'];

/** Hides the noise of computing a bin's centre. */
const tidy = (value: number): number => Number(value.toPrecision(13));

function* rowsOf(histograms: readonly Histogram[], origin: string, columns: number): Generator<Cell[]> {
  for (const { spec, bins, denominator } of histograms) {
    const { id, x, y } = spec;
    let mark: string | null = origin;
    for (let bin = 0; bin < bins.length; bin++) {
      // A hit map is mostly empty, and would not fit a spreadsheet whole.
      if (y && bins[bin] === 0 && !denominator?.[bin]) continue;
      const yCentre = y ? tidy(binCentre(y, Math.floor(bin / x.bins))) : null;
      const [xUnit, yUnit] = [x.unit ?? null, y?.unit ?? null];
      const total = denominator?.[bin] ?? null;
      const content = spec.mean
        ? [total, null, mark, null, binMean(bins[bin], total ?? 0), spec.mean.unit ?? null]
        : [bins[bin], total, mark, efficiencyPercent(bins[bin], total ?? 0), null, null];
      yield [id, tidy(binCentre(x, bin % x.bins)), xUnit, yCentre, yUnit, ...content].slice(0, columns);
      // On every row, it would double the size of a hit map's file.
      mark = null;
    }
  }
}

function contentsOf({ spec: { mean }, bins, denominator }: Histogram): object {
  const counts = Array.from(bins);
  if (!denominator) return { counts };
  const totals = Array.from(denominator);
  if (mean) return { counts: totals, mean: { ...mean, values: totals.map((total, bin) => binMean(bins[bin], total)) } };
  const percents = totals.map((total, bin) => efficiencyPercent(bins[bin], total));
  return { counts, denominator: totals, efficiency_percent: percents };
}

/** CSV has a row for each bin, at its centre; JSON an object for each histogram, with its axes. */
export function* histogramLines(
  histograms: readonly Histogram[],
  format: TableFormat,
  origin: string,
): Generator<string> {
  if (format === 'csv') {
    const columns = histograms.some(({ spec }) => spec.mean) ? [...COLUMNS, ...MEAN_COLUMNS] : COLUMNS;
    yield* tableLines({ columns, rows: rowsOf(histograms, origin, columns.length) }, format);
    return;
  }
  let separator = '';
  yield '[';
  for (const histogram of histograms) {
    const { id, title, plane, region, x, y } = histogram.spec;
    yield `${separator}\n${JSON.stringify({ id, title, plane, region, origin, x, y, ...contentsOf(histogram) })}`;
    separator = ',';
  }
  yield '\n]\n';
}
