import type { RunFigure } from '../../../common/runs/figures.js';
import { formatNumber, formatUnit } from '../../../common/text/format.js';
import { formatCount, formatTable } from './output.js';

function figureText({ value }: RunFigure): string {
  if (value === null) return 'no data';
  return Number.isInteger(value) ? formatCount(value) : formatNumber(value, 4);
}

/** The key numbers of a pipeline that has no report of its own. */
export function figureTable(figures: readonly RunFigure[]): string {
  const rows = figures.map((figure) => [figure.title, figureText(figure), formatUnit(figure.unit)]);
  return formatTable([['Result', 'Value', ''], ...rows], [0, 2]);
}
