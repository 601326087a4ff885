import type {
  AxisResolution,
  DutResults,
  DutSummary,
  FakeHits,
  Measured,
  SpectrumSummary,
} from '../../../common/planes/dut-summary.js';
import { counted, formatNumber, formatPercent, NO_VALUE } from '../../../common/text/format.js';
import { formatCount, formatTable } from '../terminal/output.js';

type Row = [title: string, cell: (results: DutResults) => string | null | undefined];

/** To the error's second digit. */
function withError({ value, error }: Measured): string {
  const decimals = error > 0 ? Math.max(0, Math.min(6, 1 - Math.floor(Math.log10(error)))) : 2;
  return `${value.toFixed(decimals)} ± ${error.toFixed(decimals)}`;
}

const mpv = ({ fit }: SpectrumSummary): string => (fit ? withError({ value: fit.mpv, error: fit.mpvError }) : 'no fit');
const optional = (value: number | null): string => (value === null ? NO_VALUE : formatNumber(value));

const alongBoth =
  (cell: (axis: AxisResolution) => string): Row[1] =>
  ({ resolution }) =>
    resolution?.map(cell).join(', ');

function efficiencyCell({ matched, total }: DutResults): string {
  return total > 0 ? `${formatPercent(matched / total, 2)} (${matched}/${total})` : 'no tracks';
}

function rowsOf({ charge }: DutSummary): Row[] {
  const unit = charge?.unit ? ` (${charge.unit})` : ', as read out';
  const resolution = (measured: Measured | null): string => (measured ? withError(measured) : 'not resolved');
  return [
    ['Efficiency', efficiencyCell],
    ['Mean cluster size', ({ clusterSize }) => clusterSize && withError(clusterSize)],
    [`Most probable charge${unit}`, ({ charge }) => charge && mpv(charge.cluster)],
    [
      '  Landau width, Gaussian σ',
      ({ charge }) =>
        charge?.cluster.fit && [charge.cluster.fit.width, charge.cluster.fit.sigma].map(optional).join(', '),
    ],
    ['  Of the seed pixel', ({ charge }) => charge && mpv(charge.seed)],
    ['Residual RMS x, y (µm)', alongBoth(({ residualUm }) => withError(residualUm))],
    ['  Clusters 1 pixel wide', alongBoth(({ byWidth }) => optional(byWidth[0].residualUm))],
    ['  Clusters 2 pixels wide', alongBoth(({ byWidth }) => optional(byWidth[1].residualUm))],
    ['Pointing error x, y (µm)', alongBoth(({ pointingUm }) => withError(pointingUm))],
    ['Intrinsic resolution x, y (µm)', alongBoth(({ intrinsicUm }) => resolution(intrinsicUm))],
    ['Time residual: mean, RMS (ns)', ({ timing }) => timing && [timing.meanNs, timing.rmsNs].map(optional).join(', ')],
    [
      "Error of the track's time (ns)",
      ({ timing }) => timing && (timing.referenceNs === null ? 'unknown, not taken out' : optional(timing.referenceNs)),
    ],
    ['Time resolution (ns)', ({ timing }) => timing && resolution(timing.resolutionNs)],
    ['  Corrected for time walk', ({ timing }) => timing && resolution(timing.correctedResolutionNs)],
  ];
}

function fakeHitLine({ hits, pixels, per, value, interval, isUpperLimit }: FakeHits): string {
  const text = (rate: number): string => rate.toPrecision(2);
  const rate = isUpperLimit ? `below ${text(value)}` : text(value);
  const range = isUpperLimit ? '95 % limit' : interval.map(text).join(' to ');
  return `Fake hits: ${rate} for each pixel and ${per} (${range}), from ${counted(hits, 'hit', formatCount)} in ${formatCount(pixels)} pixels`;
}

export function describeDut(name: string, dut: DutSummary): string {
  const { regions, requiredPlane, unconfirmedTracks, hasEtaCorrection, fakeHits, hints } = dut;
  const areas = [dut, ...regions];
  const rows = rowsOf(dut)
    .map(([title, cell]) => ({ title, cells: areas.map(cell) }))
    .filter(({ cells }) => cells.some(Boolean))
    .map(({ title, cells }) => [title, ...cells.map((cell) => cell ?? NO_VALUE)]);
  const heading = [
    `DUT ${name}, matched clusters`,
    ...(regions.length > 0 ? ['All', ...regions.map((region) => region.name)] : ['']),
  ];
  const required = `Only tracks that are matched on ${requiredPlane} count; ${formatCount(unconfirmedTracks)} were not.`;
  return [
    formatTable([heading, ...rows]),
    ...(fakeHits ? [fakeHitLine(fakeHits)] : []),
    ...(requiredPlane === null ? [] : [required]),
    ...(hasEtaCorrection ? ['Cluster positions have the η correction.'] : []),
    ...hints.map((hint) => `Hint: ${hint}`),
  ].join('\n');
}
