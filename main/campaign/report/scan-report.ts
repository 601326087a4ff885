import { xyFigure } from '../../../common/plots/xy-figure.js';
import { resultColumnsOf, settingWithReadBack } from '../../../common/procedures/point-columns.js';
import { curvesOf, xAxisOf } from '../../../common/procedures/scan-curves.js';
import { quantitiesOf, type Quantity, valueTextOf } from '../../../common/procedures/scan-quantities.js';
import { changesAt } from '../../../common/procedures/scan-values.js';
import {
  conditionsOf,
  hasEnded,
  looksUnaligned,
  type PointResult,
  reanalysisText,
  resultsOf,
  type Scan,
  type ScanPoint,
} from '../../../common/procedures/scans.js';
import { proposalTitle, proposeWorkingPoint } from '../../../common/procedures/working-point.js';
import { flagsText } from '../../../common/runs/run-labels.js';
import { counted, formatFixed } from '../../../common/text/format.js';
import { listed } from '../../../common/text/listed.js';
import type { StoredResults } from '../review/stored-results.js';
import type { Connection } from '../store/connection.js';
import { headed, type Html, paragraph, remark, type Report, table, wideTable } from './page.js';
import { type Plot, PlotBook } from './plot-book.js';
import { taggingOf } from './run-subject.js';
import { scanConditions } from './scan-conditions.js';
import { NO_DATA } from './words.js';

const MAX_DOUBTS = 20;

/** What the curves have of a point. A point that waits to be retaken keeps its result until then. */
const resultOf = ({ status, result }: ScanPoint): PointResult | null => (status === 'skipped' ? null : result);

function marksOf(database: Connection, result: PointResult): string[] {
  const { run, runStatus, flags, doubt, changed } = result;
  return [
    runStatus !== 'complete' && runStatus,
    ...flags.map((flag) => flagsText([flag])),
    doubt !== null && 'doubtful',
    Boolean(changed?.length) && 'changed conditions',
    looksUnaligned(result) && 'unaligned',
    taggingOf(database, run).tag === 'bad' && 'tagged as bad',
  ].filter((mark) => mark !== false);
}

function warningsOf(scan: Scan, marks: string[][]): string[] {
  const { status, problem, points } = scan;
  const taken = points.filter(resultOf).length;
  const pointsWith = (mark: string): string[] =>
    marks.flatMap((own, index) => (own.includes(mark) ? `${index + 1}` : []));
  const doubts = points.flatMap((point, index) =>
    resultOf(point)?.doubt ? `Point ${index + 1}: ${point.result!.doubt}` : [],
  );
  const count = `${taken} of its ${counted(points.length, 'point')}`;
  return [
    status === 'complete' && taken === points.length ? '' : `The scan is ${status}, with ${count} taken.`,
    problem ?? '',
    ...[...new Set(marks.flat())].map((mark) => `Points marked "${mark}": ${listed(pointsWith(mark), MAX_DOUBTS)}.`),
    listed(doubts, MAX_DOUBTS, '\n'),
  ].filter(Boolean);
}

/** The DUTs beside the measured plane. Only a DUT has a fake-hit rate among its figures. */
function otherDuts(scan: Scan): string[] {
  const rates = resultsOf(scan).flatMap(({ figures }) => figures.filter(({ id }) => id.endsWith('.fake_hit_rate')));
  return [...new Set(rates.map(({ plane }) => plane!))].filter((plane) => plane !== scan.plane);
}

/** The scan's own quantities, and the figures of its plane, the DUTs and their regions; without a plane, all figures. */
function shownQuantities(scan: Scan): Quantity[] {
  const planes = [scan.plane, ...otherDuts(scan)];
  const isOfPlane = ({ id }: Quantity): boolean =>
    planes.some((plane) => plane === null || id.startsWith(`run/${plane}.`));
  return quantitiesOf(scan).filter(
    (one) => one.isLeading || one.id === 'efficiency' || (one.heading && isOfPlane(one)),
  );
}

function plotOf(scan: Scan, quantity: Quantity): Plot {
  const { id, title, caption, y } = quantity;
  const figure = xyFigure({ x: xAxisOf(scan), y, series: curvesOf(scan, quantity) }, null, y.log ?? false);
  return { name: `scan-${scan.id}-${id.replace('run/', '')}`, title, caption, figure };
}

function pointTable(scan: Scan, marks: string[][]): Html[] {
  const { axes, points } = scan;
  const results = Object.entries(resultColumnsOf(scan));
  const rows = points.map((point, index) => {
    const result = resultOf(point);
    const state = point.status === 'done' ? [] : [result ? 'to be retaken' : point.status];
    return [
      String(index + 1),
      ...axes.map((axis, at) => settingWithReadBack(axis, at, point, result)),
      ...results.map(([, text]) => (result ? (text(result) ?? NO_DATA) : '')),
      result ? formatFixed(result.beamS, 1) : '',
      result?.reanalysis ? `${result.run}, analysis ${result.reanalysis.id}` : String(result?.run ?? ''),
      [...state, ...marks[index], result && conditionsOf(result)].filter(Boolean).join(', '),
    ];
  });
  const settings = axes.map(({ path }) => `${path} (read back)`);
  return table(
    'numbers',
    ['Point', ...settings, ...results.map(([title]) => title), 'With beam, s', 'Run', 'Marks'],
    rows,
  );
}

function figureTables({ axes, points }: Scan, figures: Quantity[]): Html[] {
  const rows = points.flatMap((point) => {
    const result = resultOf(point);
    const place = changesAt(axes, point.values).map(({ value }) => value);
    return result ? [[...place, ...figures.map((figure) => valueTextOf(figure, result))]] : [];
  });
  return wideTable([...axes.map(({ path }) => path), ...figures.map(({ heading }) => heading!)], rows, axes.length);
}

function workingPoint(scan: Scan): Html[] {
  const proposal = proposeWorkingPoint(scan);
  return proposal ? paragraph(`${proposalTitle(scan, proposal)} ${proposal.reason}`) : [];
}

export function scanReport(database: Connection, stored: StoredResults, scan: Scan): Report {
  const { id, mode, status, points } = scan;
  const marks = points.map((point) => (resultOf(point) ? marksOf(database, point.result!) : []));
  const state = status === 'complete' ? [] : [hasEnded(status) ? 'stopped early' : 'unfinished'];
  const reanalysed = reanalysisText(scan);
  const title = [`Scan ${id}`, mode, ...state, ...(reanalysed ? ['re-analysed'] : []), ...new Set(marks.flat())].join(
    ', ',
  );
  const book = new PlotBook(title);
  const quantities = shownQuantities(scan);
  const emptyReason = points.some(resultOf) ? 'no point has a value' : 'no point has been taken';
  const grid = (shown: Quantity[]): Html[] =>
    book.grid(
      shown.map((one) => plotOf(scan, one)),
      emptyReason,
    );
  // The tables still have a count that is zero at every point.
  const others = quantities.filter(
    ({ isLeading, of }) => !isLeading && points.some(({ result }) => result && of(result)?.y),
  );
  const groups = [...new Set(others.map(({ group }) => group))];
  const duts = otherDuts(scan).join(' and ');
  const ofDuts = duts
    ? remark(`The scan measures ${scan.plane}. The results of ${duts} are under Points and Further curves.`)
    : [];
  return {
    title,
    subtitle: [scan.title, scan.setupName, reanalysed].filter(Boolean).join(' · '),
    warnings: warningsOf(scan, marks),
    sections: [
      { title: 'Working point', blocks: workingPoint(scan) },
      { title: 'Curves', blocks: [...ofDuts, ...grid(quantities.filter(({ isLeading }) => isLeading))] },
      {
        title: 'Points',
        blocks: [
          ...pointTable(scan, marks),
          ...figureTables(
            scan,
            quantities.filter(({ heading }) => heading),
          ),
        ],
      },
      {
        title: 'Further curves',
        blocks: groups.flatMap((name) => headed(name, grid(others.filter(({ group }) => group === name)))),
      },
      ...scanConditions(database, stored, scan),
    ],
  };
}
