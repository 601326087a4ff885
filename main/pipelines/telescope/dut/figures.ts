import type { LandauGauss } from '../../../../common/histograms/landau-gauss.js';
import type { DutResults, DutSummary, Measured } from '../../../../common/planes/dut-summary.js';
import { type RunFigure, shareFigure } from '../../../../common/runs/figures.js';
import { MAX_WIDTH } from './layout.js';

type Value = Measured | number | null | undefined;

const mpvOf = (fit: LandauGauss | null | undefined): Value => fit && { value: fit.mpv, error: fit.mpvError };

/** `id` and `title` name the DUT, or its region. */
function figuresOf(results: DutResults, plane: string, id: string, title: string): RunFigure[] {
  const { clusterSize, charge, resolution, timing } = results;
  const figure = (name: string, what: string, unit: string, given: Value): RunFigure => {
    const named = { id: `${id}.${name}`, title: `${title} ${what}`, unit, plane };
    if (typeof given !== 'object' || given === null) return { ...named, value: given ?? null };
    return { ...named, value: given.value, interval: [given.value - given.error, given.value + given.error] };
  };
  const unit = charge?.unit ?? '';
  const ofAxis = (name: string, axis: number): RunFigure[] => {
    const along = resolution?.[axis];
    const byWidth = Array.from({ length: MAX_WIDTH }, (_, at) => {
      const { clusters = 0, residualUm = null } = along?.byWidth[at] ?? {};
      const width = `${at + 1}${at + 1 === MAX_WIDTH ? ' or more' : ''}`;
      const measured = residualUm === null ? null : { value: residualUm, error: residualUm / Math.sqrt(2 * clusters) };
      return figure(
        `residual_${name}_width_${at + 1}`,
        `residual ${name}, RMS, clusters ${width} wide`,
        'um',
        measured,
      );
    });
    return [
      figure(`resolution_${name}`, `intrinsic resolution ${name}`, 'um', along?.intrinsicUm),
      figure(`pointing_${name}`, `pointing error ${name}`, 'um', along?.pointingUm),
      ...byWidth,
    ];
  };
  return [
    figure('matched_cluster_size', 'mean size of matched clusters', '', clusterSize),
    figure('charge_mpv', 'most probable charge', unit, mpvOf(charge?.cluster.fit)),
    figure('charge_width', 'Landau width of the charge', unit, charge?.cluster.fit?.width),
    figure('charge_mean', 'mean charge', unit, charge?.cluster.mean),
    figure('seed_charge_mpv', 'most probable seed charge', unit, mpvOf(charge?.seed.fit)),
    ...['x', 'y'].flatMap(ofAxis),
    figure('time_resolution', 'time resolution', 'ns', timing?.resolutionNs),
    figure(
      'corrected_time_resolution',
      'time resolution, corrected for time walk',
      'ns',
      timing?.correctedResolutionNs,
    ),
    figure('time_mean', 'mean time residual', 'ns', timing?.meanNs),
    figure('time_row_spread', 'spread of the delay over rows', 'ns', timing?.rowSpreadNs),
  ];
}

function fakeHitFigure(plane: string, { fakeHits }: DutSummary): RunFigure {
  const unit = fakeHits?.per === 'event' ? '/pixel/event' : 'Hz/pixel';
  const figure = { id: `${plane}.fake_hit_rate`, title: `${plane} fake-hit rate`, unit, plane };
  if (!fakeHits) return { ...figure, value: null };
  // A figure cannot be marked as a limit, so its interval tells of that.
  return { ...figure, value: fakeHits.hits / (fakeHits.pixels * fakeHits.exposure), interval: fakeHits.interval };
}

export function dutFigures(plane: string, dut: DutSummary): RunFigure[] {
  const ofRegions = dut.regions.flatMap((region) => {
    const [id, title] = [`${plane}.${region.name}`, `${plane} (${region.name})`];
    return [
      { ...shareFigure(`${id}.efficiency`, `${title} efficiency`, region.matched, region.total), plane },
      ...figuresOf(region, plane, id, title),
    ];
  });
  return [fakeHitFigure(plane, dut), ...figuresOf(dut, plane, plane, plane), ...ofRegions];
}
