import type { WholeHistogram } from '../../../../common/histograms/histogram-view.js';
import { type Axis, binCentre, type HistogramSpec } from '../../../../common/histograms/histogram.js';
import { sum } from '../../../../common/statistics/sum.js';
import { formatUnit } from '../../../../common/text/format.js';
import type { Provenance } from '../../columns/column-types.js';
import { RootFileWriter } from './file-writer.js';
import { RootNames, rootTitle } from './names.js';
import type { Members, RootObject } from './object-writer.js';
import { AXIS_STYLE, DRAWING_STYLE } from './style.js';

type Quantity = Pick<Axis, 'title' | 'unit'>;

const ENTRIES: Quantity = { title: 'Entries' };
const EFFICIENCY: Quantity = { title: 'Efficiency', unit: '%' };
/** The range of the values is left to the drawing, and under- and overflows count as ROOT's settings say. */
const DEFAULTS = { fBarWidth: 1000, fMinimum: -1111, fMaximum: -1111, fStatOverflows: 2, fScalefactor: 1 };
const NO_STATISTICS_BOX = 1 << 9;

/** One TH1D or TH2D. */
interface Contents {
  /** After the histogram's name. */
  part?: 'numerator' | 'denominator';
  quantity: Quantity;
  values: Float64Array;
  entries: number;
  /** Of values that are no counts. */
  variances?: Float64Array;
}

const counts = (values: Float64Array): Contents => ({ quantity: ENTRIES, values, entries: sum(values) });

/** A ratio comes with its two parts, which can be added to those of other runs. It is 0 where it has no entries. */
function contentsOf({ spec: { mean, cumulative }, bins, denominator }: WholeHistogram): Contents[] {
  if (!denominator) return [counts(bins)];
  const total = counts(denominator);
  const entries = cumulative ? denominator[0] : total.entries;
  const ratios = bins.map((value, bin) => (denominator[bin] > 0 ? value / denominator[bin] : 0));
  const whole: Contents = { ...total, part: 'denominator' };
  if (mean) {
    // The spread of the values is not known, and without variances ROOT would show square roots as errors.
    const variances = new Float64Array(bins.length);
    const sums = { quantity: { ...mean, title: `${mean.title}, summed` }, values: bins, entries, variances };
    return [{ quantity: mean, values: ratios, entries, variances }, { ...sums, part: 'numerator' }, whole];
  }
  const variances = ratios.map((ratio, bin) => (ratio > 0 ? (1e4 * ratio * (1 - ratio)) / denominator[bin] : 0));
  const values = ratios.map((ratio) => 100 * ratio);
  return [{ quantity: EFFICIENCY, values, entries, variances }, { ...counts(bins), part: 'numerator' }, whole];
}

function axisOf(fName: string, { title, unit, bins = 1, min = 0, max = 1 }: Partial<Axis> = {}): Members {
  const fTitle = rootTitle(unit ? `${title} [${formatUnit(unit)}]` : (title ?? ''));
  // With 0, ROOT keeps the title clear of the labels.
  const offset = fName === 'yaxis' && { fTitleOffset: 0 };
  return { ...AXIS_STYLE, ...offset, fName, fTitle, fNbins: bins, fXmin: min, fXmax: max };
}

/** With ROOT's underflow and overflow bins around them, which are empty. */
function cellsOf({ x, y }: HistogramSpec, values: Float64Array): Float64Array {
  const [rows, firstRow] = y ? [y.bins, 1] : [1, 0];
  const cells = new Float64Array((x.bins + 2) * (rows + 2 * firstRow));
  for (let row = 0; row < rows; row++)
    cells.set(values.subarray(row * x.bins, (row + 1) * x.bins), (row + firstRow) * (x.bins + 2) + 1);
  return cells;
}

/** The sums from which ROOT takes means and widths, with each bin's entries at its centre. */
function statisticsOf(spec: HistogramSpec, { values, variances }: Contents): Members {
  const sums = { fTsumwx: 0, fTsumwx2: 0, fTsumwy: 0, fTsumwy2: 0, fTsumwxy: 0 };
  values.forEach((weight, bin) => {
    const x = binCentre(spec.x, bin % spec.x.bins);
    const y = spec.y ? binCentre(spec.y, Math.floor(bin / spec.x.bins)) : 0;
    sums.fTsumwx += weight * x;
    sums.fTsumwx2 += weight * x * x;
    sums.fTsumwy += weight * y;
    sums.fTsumwy2 += weight * y * y;
    sums.fTsumwxy += weight * x * y;
  });
  return { ...sums, fTsumw: sum(values), fTsumw2: sum(variances ?? values) };
}

function histogramOf(spec: HistogramSpec, contents: Contents, fName: string): RootObject {
  const { part, quantity, values, entries, variances } = contents;
  const fArray = cellsOf(spec, values);
  const title = [spec.plane === undefined ? spec.title : `${spec.plane}: ${spec.title}`, part ?? []].flat().join(', ');
  return {
    className: spec.y ? 'TH2D' : 'TH1D',
    ...{ fName, fTitle: rootTitle(title), ...DRAWING_STYLE, ...DEFAULTS },
    fXaxis: axisOf('xaxis', spec.x),
    fYaxis: axisOf('yaxis', spec.y ?? quantity),
    fZaxis: axisOf('zaxis', spec.y && quantity),
    ...{ fArray, fNcells: fArray.length, fEntries: entries, ...statisticsOf(spec, contents) },
    ...(variances && { fSumw2: { fArray: cellsOf(spec, variances) }, fBits: NO_STATISTICS_BOX }),
    fOption: spec.y ? 'colz' : variances && spec.mean && 'hist',
  };
}

/** Writes histograms as TH1D and TH2D, those of a plane in a folder of its name. */
export function writeHistograms(path: string, histograms: readonly WholeHistogram[], provenance: Provenance): void {
  const file = new RootFileWriter(path);
  const top = new RootNames(Object.keys(provenance));
  const folders = new Map<string | undefined, { folder?: string; names: RootNames }>([[undefined, { names: top }]]);
  file.close(provenance, () => {
    for (const histogram of histograms) {
      const { spec } = histogram;
      const { id, plane } = spec;
      if (!folders.has(plane)) folders.set(plane, { folder: top.take(plane!), names: new RootNames() });
      const { folder, names } = folders.get(plane)!;
      const stem = names.take(plane === undefined ? id : id.replace(`/${plane}`, ''));
      for (const contents of contentsOf(histogram)) {
        const name = contents.part ? names.take(`${stem}_${contents.part}`) : stem;
        file.add(histogramOf(spec, contents, name), name, folder);
      }
    }
  });
}
