import type { HistogramSpec } from '../../../common/histograms/histogram.js';
import type { PlaneSummary } from '../../../common/planes/summary.js';
import type { RunFigure } from '../../../common/runs/figures.js';
import { formatCount } from '../../../common/text/format.js';
import type { StoredResult } from '../review/stored-results.js';
import { histogramPlots } from './histogram-plots.js';
import { headed, type Html, remark, type Row, type Section, table, warnings } from './page.js';
import type { PlotBook } from './plot-book.js';
import { figureText } from './words.js';

/** A row for each figure, and a column for the whole plane and for each region. */
function figureRows({ name, efficiency, dut }: PlaneSummary, figures: readonly RunFigure[]): Row[] {
  const regions = dut?.regions ?? [];
  const isOfRegion = ({ id }: RunFigure): boolean => regions.some((region) => id.startsWith(`${name}.${region.name}.`));
  const rows = figures
    .filter((figure) => figure.plane === name && !isOfRegion(figure))
    .flatMap((figure) => {
      const ofRegions = regions.map((region) =>
        figures.find(({ id }) => id === figure.id.replace(`${name}.`, `${name}.${region.name}.`)),
      );
      if ([figure, ...ofRegions].every((one) => (one?.value ?? null) === null)) return [];
      const title = figure.title.replace(`${name} `, '');
      return [[title, figureText(figure), ...ofRegions.map((one) => (one ? figureText(one) : ''))]];
    });
  const counts = [efficiency, ...regions].map(
    ({ matched, total }) => `${formatCount(matched)} / ${formatCount(total)}`,
  );
  return [['matched / tracks', ...counts], ...rows];
}

function emptyReasonOf({ hits, efficiency, dut }: PlaneSummary): string {
  if (hits === 0) return 'the plane has no hits';
  if (efficiency.matched === 0) return 'no track is matched';
  return dut && !dut.timing ? 'they have no entries, and the hits no times' : 'they have no entries';
}

/** All that is known of one device under test, and then of each of its regions. */
export async function dutSection(
  result: StoredResult,
  plane: PlaneSummary,
  specs: readonly HistogramSpec[],
  book: PlotBook,
): Promise<Section> {
  const { name, dut } = plane;
  const regions = dut?.regions.map((region) => region.name) ?? [];
  const plotsOf = async (region?: string): Promise<Html[]> => {
    const own = specs.filter((spec) => spec.plane === name && spec.region === region);
    return book.grid(await histogramPlots(result, own), emptyReasonOf(plane));
  };
  const columns = regions.length > 0 ? ['', 'Whole DUT', ...regions] : [];
  const blocks = [
    ...warnings(dut?.hints ?? []),
    ...table(regions.length > 0 ? 'numbers' : 'numbers columns', columns, figureRows(plane, result.figures)),
    ...remark('Errors are statistical, and cover 68.3 %. Accidental matches are not subtracted.'),
    ...(dut ? [] : remark('This record has no results on charge, resolution and timing. A re-analysis makes them.')),
    ...(await plotsOf()),
  ];
  for (const region of regions) blocks.push(...headed(`Region ${region}`, await plotsOf(region)));
  return { title: `DUT ${name}`, blocks };
}
