import type { Geometry, Pair, Plane } from '../../../common/geometry/geometry.js';
import { namedCoefficients } from '../../../common/geometry/calibration.js';
import { regionText } from '../../../common/geometry/named-regions.js';
import { parameterText } from '../../../common/parameters/parameter-text.js';
import type { ParameterInfo } from '../../../common/parameters/parameters.js';
import type { PlaneSummary, TrackingSummary } from '../../../common/planes/summary.js';
import { formatCount, formatNumber } from '../../../common/text/format.js';
import { isAtDefault } from '../../setup/parameters.js';
import { headed, type Html, remark, type Row, table } from './page.js';
import { planeName } from './words.js';

const MAX_VALUE_CHARACTERS = 120;

const shortened = (text: string): string =>
  text.length > MAX_VALUE_CHARACTERS ? `${text.slice(0, MAX_VALUE_CHARACTERS)}…` : text;

export function settingText({ value, unit }: Pick<ParameterInfo, 'value' | 'unit'>): string {
  return value === null ? 'not set' : shortened(parameterText(value, unit)) || 'none';
}

/** All of a pipeline's settings. `varied` are those that a scan steps through. */
export function settingsTable(settings: readonly ParameterInfo[], varied: readonly string[] = []): Html[] {
  const rows = settings
    // A record that is older than a setting has no value for it.
    .filter((setting) => setting.value !== null || setting.default === undefined)
    .map((setting) => {
      const { path, description, unit } = setting;
      if (varied.includes(`pipeline.${path}`)) return [`● ${path}`, 'scanned', '', description];
      if (isAtDefault(setting)) return [path, settingText(setting), '', description];
      return [`● ${path}`, settingText(setting), settingText({ value: setting.default ?? null, unit }), description];
    });
  if (rows.length === 0) return [];
  return [
    ...table('settings', ['Setting', 'Value', 'Default', 'Meaning'], rows),
    ...remark(
      '● marks a setting that is not at its default. Where a cut is not set, the pipeline derives it or does without.',
    ),
  ];
}

const pairText = (pair: Pair): string => pair.map((value) => formatNumber(value)).join(' × ');

function areaText(corners: Pair[], plane: Plane): string {
  const text = regionText({ name: '', corners }, plane);
  if (text.startsWith('[')) return `corners [column, row]: ${shortened(text)}`;
  const [columns, rows] = text.split(',');
  return `columns ${columns}, rows ${rows}`;
}

function calibrationText({ calibration }: Plane): string {
  if (!calibration) return 'none: charges are as read out';
  const { model, table: ofPixels } = calibration;
  const scope = ofPixels ? `for each pixel (table ${ofPixels.fingerprint}), with the medians` : 'for the chip';
  const named = Object.entries(namedCoefficients(calibration)).map(
    ([name, value]) => `${name} ${Number(value.toPrecision(7))}`,
  );
  return `to electrons, ${model}, ${scope}: ${named.join(', ')}`;
}

function etaText({ eta = [[], []] }: Plane, { dut }: PlaneSummary): string {
  const axes = ['x', 'y'].filter((_, axis) => eta[axis].length > 0);
  if (!dut?.hasEtaCorrection) return 'none';
  return axes.length > 0 ? `along ${axes.join(' and ')}` : 'applied';
}

function constantsOf(plane: Plane, summary: PlaneSummary): Row[] {
  const { name, roi, regions = [], calibration } = plane;
  const { isDut, dut } = summary;
  const constants = {
    'Region of interest': roi?.length ? areaText(roi, plane) : isDut && 'the whole matrix',
    ...Object.fromEntries(regions.map((region) => [`Region ${region.name}`, areaText(region.corners, plane)])),
    'Required plane': dut && (dut.requiredPlane ?? 'none'),
    'η correction': dut && etaText(plane, summary),
    'Charge calibration': (isDut || calibration !== undefined) && calibrationText(plane),
  };
  return Object.entries(constants).flatMap(([what, text]) => (text ? [[name, what, text]] : []));
}

/** The cuts that each plane had, whether they were set or derived. */
export function planeCuts({ planes, isTrackless }: TrackingSummary, geometry: Geometry | null): Html[] {
  const columns = ['Plane', 'Masked pixels', ...(isTrackless ? [] : ['Match x × y (± µm)', 'Edge cut x × y (µm)'])];
  const rows = planes.map((plane) => {
    const { matchUm, edgeUm } = plane.efficiency;
    return [planeName(plane), formatCount(plane.maskedPixels), ...(isTrackless ? [] : [matchUm, edgeUm].map(pairText))];
  });
  const constants = planes.flatMap((summary) => {
    const plane = geometry?.planes.find(({ name }) => name === summary.name);
    return plane ? constantsOf(plane, summary) : [];
  });
  return headed('Planes', [...table('numbers', columns, rows), ...table('facts', [], constants)]);
}
