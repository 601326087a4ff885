import { NO_TRACKS_REASON } from '../../../common/geometry/geometry.js';
import type { HistogramSpec } from '../../../common/histograms/histogram.js';
import { meanClusterSize, type PlaneSummary, type TrackingSummary } from '../../../common/planes/summary.js';
import type { RunFigure } from '../../../common/runs/figures.js';
import { formatFixed } from '../../../common/text/format.js';
import type { StoredResult } from '../review/stored-results.js';
import { histogramPlots } from './histogram-plots.js';
import { headed, type Html, remark, table } from './page.js';
import type { PlotBook } from './plot-book.js';
import { figureText, NO_DATA, planeName } from './words.js';

const pairText = (pair: readonly number[] | null): string =>
  pair?.map((value) => formatFixed(value, 1)).join(', ') ?? NO_DATA;

function planeTable({ planes, isTrackless }: TrackingSummary, figures: readonly RunFigure[]): Html[] {
  const ofHits = (plane: PlaneSummary): string[] => [planeName(plane), formatFixed(meanClusterSize(plane), 2)];
  const columns = ['Plane', 'Mean cluster size'];
  if (isTrackless) {
    return [
      ...table('numbers', columns, planes.map(ofHits)),
      ...remark(`No tracks are sought, since ${NO_TRACKS_REASON}.`),
    ];
  }
  const rows = planes.map((plane) => [
    ...ofHits(plane),
    plane.hits === 0 ? 'no hits' : figureText(figures.find(({ id }) => id === `${plane.name}.efficiency`)),
    pairText(plane.residual.meanUm),
    pairText(plane.residual.rmsUm),
  ]);
  return [
    ...table('numbers', [...columns, 'Efficiency', 'Residual mean x, y (µm)', 'Residual RMS x, y (µm)'], rows),
    ...remark('Residuals and efficiencies are unbiased: each plane is left out of finding and fitting its tracks.'),
  ];
}

/** The figures and plots of a pipeline, apart from those that its DUTs have to themselves. */
export async function resultBlocks(
  result: StoredResult,
  specs: readonly HistogramSpec[],
  book: PlotBook,
): Promise<Html[]> {
  const { figures, summary } = result;
  const rows = figures.filter(({ plane }) => !summary || !plane).map((figure) => [figure.title, figureText(figure)]);
  const blocks = [
    ...table('numbers columns', [], rows),
    ...(figures.some(({ interval }) => interval) && !summary
      ? remark('Errors are statistical, and cover 68.3 %.')
      : []),
    ...(summary ? planeTable(summary, figures) : []),
  ];
  const look = summary && !summary.isTrackless ? 'brief' : 'plots';
  for (const group of new Set(specs.map((spec) => spec.group))) {
    const plots = await histogramPlots(
      result,
      specs.filter((spec) => spec.group === group),
    );
    blocks.push(...headed(group, book.grid(plots, 'they have no entries', look)));
  }
  return blocks;
}
