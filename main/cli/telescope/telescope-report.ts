import { NO_TRACKS_REASON } from '../../../common/geometry/geometry.js';
import {
  meanClusterSize,
  type PlaneSummary,
  type ResidualSummary,
  type TrackingSummary,
} from '../../../common/planes/summary.js';
import { formatCount, formatTable } from '../terminal/output.js';
import { describeDut } from './dut-report.js';

const NO_DATA = 'no data';

const percent = (share: number): string => (100 * share).toFixed(2);

function numbers(values: readonly number[] | null, decimals: number): string {
  return values?.map((value) => value.toFixed(decimals).replace(/^-(?=[0.]+$)/, '')).join(', ') ?? NO_DATA;
}

const BRACKETS_NOTE =
  '\nIn brackets is pitch/√12, to compare with the RMS where the pixels make a box or a comb of the residuals.';

function coreSigmas({ rmsUm, coreSigmaUm, coreIsMisfit, binaryRmsUm }: ResidualSummary): string {
  const cells = rmsUm?.map((_, axis) => {
    if (coreSigmaUm && !coreIsMisfit?.[axis]) return coreSigmaUm[axis].toFixed(1);
    return binaryRmsUm ? `[${binaryRmsUm[axis].toFixed(1)}]` : 'not Gaussian';
  });
  return cells?.join(', ') ?? NO_DATA;
}

function planeName({ name, isDut, isReference }: PlaneSummary): string {
  return name + (isDut ? ' (DUT)' : '') + (isReference ? ' (reference)' : '');
}

function efficiencyCells({ hits, efficiency: { matched, total, interval } }: PlaneSummary): string[] {
  if (hits === 0) return ['no hits', '', ''];
  if (!interval) return [NO_DATA, '', ''];
  return [`${percent(matched / total)} %`, `${matched}/${total}`, `${interval.map(percent).join(' to ')} %`];
}

function planeTables(planes: PlaneSummary[]): string[] {
  const counts = formatTable([
    ['Plane', 'Hits', 'Clusters', 'Masked pixels', 'Position x, y, z (mm)', 'Orientation (deg)'],
    ...planes.map((plane) => [
      planeName(plane),
      ...[plane.hits, plane.clusters, plane.maskedPixels].map(formatCount),
      numbers(plane.positionMm, 4),
      numbers(plane.orientationDeg, 3),
    ]),
  ]);
  const results = formatTable([
    ['Plane', 'Mean x, y (µm)', 'RMS x, y (µm)', 'Core σ x, y (µm)', 'Efficiency', 'k/N', '68.3 % interval'],
    ...planes.map((plane) => [
      planeName(plane),
      ...[plane.residual.meanUm, plane.residual.rmsUm].map((pair) => numbers(pair, 1)),
      coreSigmas(plane.residual),
      ...efficiencyCells(plane),
    ]),
  ]);
  const brackets = planes.some(({ residual }) => coreSigmas(residual).includes('[')) ? BRACKETS_NOTE : '';
  const leftOut = planes.flatMap(({ name, efficiency: { inGaps } }) =>
    inGaps ? `${formatCount(inGaps)} for ${name}` : [],
  );
  const gaps =
    leftOut.length > 0
      ? `\nTracks left out, since the plane's data are missing or out of step: ${leftOut.join(', ')}`
      : '';
  return [
    counts,
    `Residuals and efficiencies, unbiased: each plane is left out of finding and fitting\n${results}${brackets}${gaps}`,
  ];
}

function hitTable(planes: PlaneSummary[]): string {
  return formatTable([
    ['Plane', 'Hits', 'Clusters', 'Mean cluster size', 'Masked pixels'],
    ...planes.map((plane) => [
      planeName(plane),
      ...[plane.hits, plane.clusters].map(formatCount),
      meanClusterSize(plane)?.toFixed(2) ?? NO_DATA,
      formatCount(plane.maskedPixels),
    ]),
  ]);
}

export function describeSummary({ tracks, frames, showers, planes, cutFlow, isTrackless }: TrackingSummary): string[] {
  const skipped = showers > 0 ? `; ${formatCount(showers)} showers were too large to reconstruct` : '';
  if (isTrackless) {
    const plots = `Hit maps, cluster sizes and spectra are in the console. No tracks are sought, since ${NO_TRACKS_REASON}.`;
    return [`${formatCount(frames)} frames${skipped}`, hitTable(planes), plots];
  }
  const sections = [`${formatCount(tracks)} tracks in ${formatCount(frames)} frames${skipped}`, ...planeTables(planes)];
  if (tracks > 0) return [...sections, ...planes.flatMap(({ name, dut }) => (dut ? describeDut(name, dut) : []))];
  const steps = formatTable([['Step', 'Frames'], ...cutFlow.map(({ step, frames }) => [step, formatCount(frames)])]);
  const advice = 'Check the geometry and --momentum, and try --align, --missing-planes or a wider --time-window.';
  return [...sections, `No tracks. The cut-flow shows where the frames were lost:\n${steps}\n${advice}`];
}
