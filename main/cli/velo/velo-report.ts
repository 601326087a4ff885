import { binCentre, type HistogramSet } from '../../../common/histograms/histogram.js';
import type { BackendIdentity } from '../../../common/trigger/trigger.js';
import { fitGaussianCore } from '../../../common/histograms/gaussian-core.js';
import type { VeloValidation } from '../../../common/velo/velo.js';
import { describeBackend } from '../../../common/trigger/backend-names.js';
import type { VeloTally } from '../../analysis/velo/input.js';
import { validationOf } from '../../simulation/velo/validation-sums.js';
import { formatCount, formatTable } from '../terminal/output.js';
import { backendJson } from '../terminal/backend-output.js';

export type VeloAnalysis = VeloTally & { backend: BackendIdentity; validation: HistogramSet };

const percent = (part: number, whole: number): string =>
  whole > 0 ? `${((100 * part) / whole).toFixed(2)} %` : 'no data';

function efficiencyCurve(histograms: HistogramSet, id: string): { centre: number; found: number; particles: number }[] {
  const { spec, bins } = histograms.get(id);
  const all = histograms.get(spec.denominatorId ?? id).bins;
  return Array.from(bins, (found, bin) => ({ centre: binCentre(spec.x, bin), found, particles: all[bin] }));
}

function coreWidthUm(histograms: HistogramSet, id: string): number | null {
  const { spec, bins } = histograms.get(id);
  return fitGaussianCore(spec.x, bins)?.sigma ?? null;
}

function impactParameterCurve(histograms: HistogramSet): { inverse_pt_per_gev: number; sigma_um: number | null }[] {
  const { spec, bins } = histograms.get('ip-x-pt');
  const { x, y = x } = spec;
  return Array.from({ length: x.bins }, (_, column) => {
    const slice = bins.filter((_count, bin) => bin % x.bins === column);
    return { inverse_pt_per_gev: binCentre(x, column), sigma_um: fitGaussianCore(y, slice)?.sigma ?? null };
  });
}

export function veloJson({ backend, validation, flagged, ...totals }: VeloAnalysis): object {
  const counts = validationOf(validation);
  const details = {
    ...counts,
    efficiency_by_momentum_gev: efficiencyCurve(validation, 'efficiency-momentum'),
    efficiency_by_eta: efficiencyCurve(validation, 'efficiency-eta'),
    ip_resolution_um: coreWidthUm(validation, 'ip-x'),
    ip_resolution_by_pt: impactParameterCurve(validation),
    vertex_z_resolution_um: coreWidthUm(validation, 'vertex-error-z'),
  };
  return {
    ...backendJson(backend),
    ...totals,
    flagged,
    validation: counts.events > 0 ? details : null,
  };
}

/** One analysis, or two of the same events side by side. */
export function veloReport(analyses: VeloAnalysis[]): string {
  const lines = analyses.map(({ backend, events, hits, tracks, vertices }) => {
    const counts = Object.entries({ events, hits, tracks, 'primary vertices': vertices });
    return `${describeBackend(backend)}: ${counts.map(([name, count]) => `${name} ${formatCount(count)}`).join(', ')}`;
  });
  const counts = analyses.map(({ validation }) => validationOf(validation));
  if (counts[0].events === 0) return [...lines, 'No truth, so no validation.'].join('\n');
  const names = analyses.map(({ backend }) => backend.kind.toUpperCase());
  return [
    ...lines,
    `\nEvents with truth: ${formatCount(counts[0].events)}. Electrons are left out; clones are per particle found.\n`,
    categoryTable(names, counts),
    '',
    formatTable([['', ...names], ...overallRows(analyses, counts)]),
  ].join('\n');
}

function categoryTable(names: string[], counts: VeloValidation[]): string {
  const heading = ['Category', 'Particles', ...names.flatMap((name) => [`${name} efficiency`, 'clones', 'purity'])];
  const rows = counts[0].categories.map(({ name, particles }, row) => [
    name,
    formatCount(particles),
    ...counts.flatMap(({ categories }) => {
      const { found, clones, purity } = categories[row];
      return [percent(found, particles), percent(clones, found), percent(purity ?? 0, Number(purity !== null))];
    }),
  ]);
  return formatTable([heading, ...rows]);
}

function overallRows(analyses: VeloAnalysis[], counts: VeloValidation[]): string[][] {
  const share = (part: number, whole: number): string => `${percent(part, whole)} (${part}/${whole})`;
  const widths = (id: string): string[] =>
    analyses.map(({ validation }) => coreWidthUm(validation, id)?.toFixed(1).concat(' µm') ?? 'too few');
  const rows = [
    ['Ghosts', ...counts.map(({ ghosts, tracks }) => share(ghosts, tracks))],
    ['Impact parameter in x, core σ', ...widths('ip-x')],
  ];
  if (!counts[0].vertices) return rows;
  return [
    ...rows,
    ['Vertices found', ...counts.map(({ vertices }) => share(vertices?.found ?? 0, vertices?.reconstructible ?? 0))],
    ['Fake vertices', ...counts.map(({ vertices }) => formatCount(vertices?.fakes ?? 0))],
    ['Vertex z, core σ', ...widths('vertex-error-z')],
  ];
}
