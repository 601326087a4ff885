import type { Geometry } from '../../../common/geometry/geometry.js';
import { CONSTANT_TITLES, fittedConstants, heldNotes, outcomeOf } from '../../../common/planes/alignment-text.js';
import type { AlignmentReport } from '../../../common/planes/alignment.js';
import type { TrackingSummary } from '../../../common/planes/summary.js';
import type { Setup } from '../../../common/setup/setup.js';
import { counted, formatFixed, formatNumber, NO_VALUE } from '../../../common/text/format.js';
import { isAtDefault, listParameters } from '../../setup/parameters.js';
import { settingText } from './cuts.js';
import { headed, type Html, remark, table } from './page.js';
import { planeName } from './words.js';

/** Where the planes stood at the end. */
export function geometryTable({ planes }: TrackingSummary, geometry: Geometry | null): Html[] {
  const rows = planes.map((summary) => {
    const plane = geometry?.planes.find(({ name }) => name === summary.name);
    return [
      planeName(summary),
      plane ? `${plane.columns} × ${plane.rows}` : NO_VALUE,
      plane?.pitchMm.map((pitchMm) => Number((1000 * pitchMm).toPrecision(6))).join(' × ') ?? NO_VALUE,
      plane ? formatNumber(100 * plane.materialBudget) : NO_VALUE,
      summary.positionMm.map((valueMm) => formatFixed(valueMm, 4)).join(', '),
      summary.orientationDeg.map((angleDeg) => formatFixed(angleDeg, 3)).join(', '),
    ];
  });
  const scatterers = (geometry?.scatterers ?? []).map(
    ({ name, zMm, materialBudget }) => `${name} at z = ${zMm} mm, ${formatNumber(100 * materialBudget)} % of X₀`,
  );
  const columns = ['Plane', 'Pixels', 'Pitch (µm)', 'x / X₀ (%)', 'Position x, y, z (mm)', 'Orientation (deg)'];
  return [
    ...table('numbers', columns, rows),
    ...(scatterers.length > 0 ? remark(`Other material: ${scatterers.join('; ')}.`) : []),
  ];
}

export function alignmentText(report: AlignmentReport): string {
  const { status, method, iterations, notes, reason, onlyMasks, onlyEta } = report;
  const outcome = `${status === 'running' ? 'unfinished' : outcomeOf(report)} after ${counted(iterations.length, 'iteration')}`;
  return [onlyEta ? 'η correction alone' : !onlyMasks && `${method}, ${outcome}`, reason, ...notes]
    .filter(Boolean)
    .join('\n');
}

/** The constants that an alignment fitted, with their errors, and why it held the others. */
export function fittedTable(report: AlignmentReport | null | undefined): Html[] {
  if (!report?.planes) return [];
  const rows = report.planes.map((fit, index) => [fit.name, ...fittedConstants(report.after.planes[index], fit)]);
  return headed('Alignment', [
    ...table('numbers', ['Plane', ...CONSTANT_TITLES], rows),
    ...heldNotes(report.planes).flatMap(remark),
  ]);
}

/** What a setup states of its planes and devices, such as thresholds and voltages. */
export function setupTable(setup: Setup, varied: readonly string[] = []): Html[] {
  const rows = listParameters(setup)
    .filter(({ path, value }) => path.includes('.') && !path.startsWith('pipeline.') && value !== null)
    .filter((setting) => varied.includes(setting.path) || setting.path.endsWith('.threshold') || !isAtDefault(setting))
    .map((setting) => [setting.path, varied.includes(setting.path) ? 'scanned' : settingText(setting)]);
  return [
    ...remark('Apart from thresholds, settings at their defaults are not listed.'),
    ...table('facts columns', [], rows),
  ];
}
