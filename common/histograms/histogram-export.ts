import type { WholeHistogram } from './histogram-view.js';
import { binCentre, efficiencyPercent } from './histogram.js';
import { type Cell, type TableFormat, tableLines } from '../text/table.js';

type Histograms = Iterable<WholeHistogram<ArrayLike<number>>>;

/** Hides the noise of computing a bin's centre. */
const tidy = (value: number): number => Number(value.toPrecision(13));

function* rowsOf(histograms: Histograms, origin: string): Generator<Cell[]> {
  for (const { spec, bins, denominator } of histograms) {
    const { id, x, y } = spec;
    let mark: string | null = origin;
    for (let bin = 0; bin < bins.length; bin++) {
      // A hit map is mostly empty, and would not fit a spreadsheet whole.
      if (y && bins[bin] === 0 && !denominator?.[bin]) continue;
      const yCentre = y ? tidy(binCentre(y, Math.floor(bin / x.bins))) : null;
      const [xUnit, yUnit] = [x.unit ?? null, y?.unit ?? null];
      const total = denominator?.[bin] ?? null;
      const percent = efficiencyPercent(bins[bin], total ?? 0);
      yield [id, tidy(binCentre(x, bin % x.bins)), xUnit, yCentre, yUnit, bins[bin], total, mark, percent];
      // On every row, it would double the size of a hit map's file.
      mark = null;
    }
  }
}

/** CSV has a row for each bin, at its centre; JSON an object for each histogram, with its axes. */
export function* histogramLines(histograms: Histograms, format: TableFormat, origin: string): Generator<string> {
  if (format === 'csv') {
    const columns = ['histogram', 'x', 'x_unit', 'y', 'y_unit', 'count', 'denominator', 'origin', 'efficiency_percent'];
    yield* tableLines({ columns, rows: rowsOf(histograms, origin) }, format);
    return;
  }
  let separator = '';
  yield '[';
  for (const { spec, bins, denominator } of histograms) {
    const { id, title, plane, x, y } = spec;
    const contents = {
      counts: Array.from(bins),
      denominator: denominator && Array.from(denominator),
      efficiency_percent: denominator && Array.from(denominator, (total, bin) => efficiencyPercent(bins[bin], total)),
    };
    yield `${separator}\n${JSON.stringify({ id, title, plane, origin, x, y, ...contents })}`;
    separator = ',';
  }
  yield '\n]\n';
}
