import type { HistogramSpec } from '../../../common/histograms/histogram.js';
import { fakeHitNumber, numbersOf } from '../../../common/review/dut-key-numbers.js';
import { type DutPlotSection, dutPlotSections, lackText } from '../../../common/planes/dut-plots.js';
import { DUT_GROUPS, type DutSummary } from '../../../common/planes/dut-summary.js';
import { figureTitle, gapText } from '../../../common/runs/figure-words.js';
import type { PlaneSummary } from '../../../common/planes/summary.js';
import type { RunFigure } from '../../../common/runs/figures.js';
import { formatCount } from '../../../common/text/format.js';
import type { StoredResult } from '../review/stored-results.js';
import { histogramPlots, layeredPlot } from './histogram-plots.js';
import { headed, type Html, remark, type Row, type Section, table, warnings, wideTable } from './page.js';
import type { Plot, PlotBook } from './plot-book.js';
import { figureText, NO_DATA } from './words.js';

/** A row for each figure, and a column for the whole plane and for each region. */
function figureRows({ name, efficiency, dut }: PlaneSummary, figures: readonly RunFigure[]): Row[] {
  const regions = dut?.regions ?? [];
  const isOfRegion = ({ id }: RunFigure): boolean => regions.some((region) => id.startsWith(`${name}.${region.name}.`));
  const textOf = (one: RunFigure): string => (one.value === null ? gapText(figures, one.id) : figureText(one));
  const rows = figures
    // Only the key numbers can say that the fake-hit rate is a limit.
    .filter((figure) => figure.plane === name && !isOfRegion(figure) && figure.id !== `${name}.fake_hit_rate`)
    .flatMap((figure) => {
      const ofRegions = regions.map((region) =>
        figures.find(({ id }) => id === figure.id.replace(`${name}.`, `${name}.${region.name}.`)),
      );
      if ([figure, ...ofRegions].every((one) => (one?.value ?? null) === null)) return [];
      const title = figureTitle(figure).replace(`${name} `, '');
      return [[title, textOf(figure), ...ofRegions.map((one) => (one ? textOf(one) : ''))]];
    });
  const counts = [efficiency, ...regions].map(
    ({ matched, total }) => `${formatCount(matched)} / ${formatCount(total)}`,
  );
  return [['matched / tracks', ...counts], ...rows];
}

function keyNumberTable(dut: DutSummary): Html[] {
  const rows = [...numbersOf(dut, dut), fakeHitNumber(dut.fakeHits)].map(
    ({ title, text, gap = NO_DATA, unit, detail }) => [
      title,
      text === null ? gap : `${text} ${unit}`.trim(),
      detail.replaceAll('\n', ' · '),
    ],
  );
  return table('key', [], rows);
}

/** An overlay shows no fits, so a pair is drawn apart, and the first of several also alone. */
async function plotsOf(result: StoredResult, { overlays, singles }: DutPlotSection): Promise<Plot[]> {
  const plots: Plot[] = [];
  for (const overlay of overlays) {
    const specs = overlay.layers.map(({ spec }) => spec);
    const isPair = specs.length === 2;
    plots.push(...(await histogramPlots(result, isPair ? specs : [specs[0]])));
    if (!isPair) plots.push(await layeredPlot(result, overlay));
  }
  return [...plots, ...(await histogramPlots(result, singles))];
}

/** All that is known of one device under test, and then of each of its regions. */
export async function dutSection(
  result: StoredResult,
  plane: PlaneSummary,
  specs: readonly HistogramSpec[],
  book: PlotBook,
): Promise<Section> {
  const { name, hits, dut } = plane;
  const regions = dut?.regions.map((region) => region.name) ?? [];
  const grid = (plots: Plot[]): Html[] =>
    book.grid(plots, hits === 0 ? 'the plane has no hits' : 'they have no entries');
  const own = specs.filter((spec) => spec.plane === name);
  const sectionsOf = (region?: string): DutPlotSection[] =>
    dutPlotSections(
      own.filter((spec) => spec.region === region),
      Boolean(dut?.charge),
      Boolean(dut?.timing),
    );
  const rows = figureRows(plane, result.figures);
  const figures =
    regions.length > 0 ? wideTable(['', 'Whole DUT', ...regions], rows, 1) : table('numbers columns', [], rows);
  const lacking = dut
    ? lackText(dut)
    : 'This record is older than the results on charge, resolution and timing. Analyse its data again for those.';
  const ofPlane = own.filter(({ group }) => !DUT_GROUPS.some((known) => known === group));
  const blocks = [
    ...warnings(dut?.hints ?? []),
    ...(dut ? keyNumberTable(dut) : figures),
    ...remark(`Errors cover 68.3 %. Accidental matches are not subtracted. ${lacking}`.trim()),
    ...headed('All figures', dut ? figures : []),
  ];
  for (const section of sectionsOf()) blocks.push(...headed(section.heading, grid(await plotsOf(result, section))));
  blocks.push(...headed(dut ? 'All hits' : 'Plots', grid(await histogramPlots(result, ofPlane))));
  for (const region of regions) {
    const plots = await Promise.all(sectionsOf(region).map((section) => plotsOf(result, section)));
    blocks.push(...headed(`Region ${region}`, grid(plots.flat())));
  }
  return { title: `Device under test: ${name}`, blocks };
}
