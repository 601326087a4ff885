import { type RunFigure, shareFigure } from '../../../common/runs/figures.js';
import type { Axis, HistogramSet, HistogramSpec } from '../../../common/histograms/histogram.js';
import type { TrueParticle, VeloValidation } from '../../../common/velo/velo.js';
import { record } from '../../dataplane/layout.js';

const isFast = (particle: TrueParticle): boolean => particle.momentumMeV > 5000;

export const CATEGORIES: [string, (particle: TrueParticle) => boolean][] = [
  ['VELO', (particle) => particle.hasVelo],
  ['Long', (particle) => particle.isLong],
  ['Long, p > 5 GeV', (particle) => particle.isLong && isFast(particle)],
  ['Long from strange decays', (particle) => particle.isLong && particle.isFromStrange],
  ['Long from B decays', (particle) => particle.isLong && particle.isFromBeauty],
  ['Long from B decays, p > 5 GeV', (particle) => particle.isLong && particle.isFromBeauty && isFast(particle)],
];

/** The counts are a histogram too, so that they are stored and merged as plots are: the totals, then each category. */
export const COUNTS_ID = 'validation-counts';
export const TOTAL = record('events', 'tracks', 'ghosts', 'trueVertices', 'foundVertices', 'fakeVertices');
export const CATEGORY = record('particles', 'found', 'clones', 'purityPerMille');
export const PLOT = record('trueMomentum', 'foundMomentum', 'trueEta', 'foundEta', 'ip', 'ipByPt', 'vertexError');

const COUNT_BINS = TOTAL.size + CATEGORY.size * CATEGORIES.length;
const MOMENTUM: Axis = { title: 'True momentum', unit: 'GeV/c', bins: 25, min: 0, max: 50 };
const ETA: Axis = { title: 'True η', bins: 24, min: -6, max: 6 };
const INVERSE_PT: Axis = { title: '1 / true pT', unit: 'c/GeV', bins: 6, min: 0, max: 3 };
const IP_X: Axis = { title: 'Impact parameter in x', unit: 'µm', bins: 200, min: -400, max: 400 };
const VERTEX_ERROR: Axis = { title: 'Found − true z', unit: 'µm', bins: 100, min: -1000, max: 1000 };

function spec(id: string, title: string, x: Axis, more: Partial<HistogramSpec>): HistogramSpec {
  return { id, kind: id, title, group: 'Validation', x, ...more };
}

/** In the order of `PLOT`. */
export const VALIDATION_HISTOGRAMS: readonly HistogramSpec[] = [
  spec('true-momentum', 'Long particles', MOMENTUM, { hidden: true }),
  spec('efficiency-momentum', 'Long-track efficiency against momentum', MOMENTUM, { denominatorId: 'true-momentum' }),
  spec('true-eta', 'VELO particles', ETA, { hidden: true }),
  spec('efficiency-eta', 'VELO efficiency against η', ETA, { denominatorId: 'true-eta' }),
  spec('ip-x', 'Impact-parameter resolution, long tracks', IP_X, { gaussianCore: true }),
  spec('ip-x-pt', 'Impact parameter against 1 / pT', INVERSE_PT, { y: IP_X }),
  spec('vertex-error-z', 'Primary vertex resolution in z', VERTEX_ERROR, { gaussianCore: true }),
  spec(COUNTS_ID, 'Counts', { title: 'Count', bins: COUNT_BINS, min: 0, max: COUNT_BINS }, { hidden: true }),
];

export function validationOf(histograms: HistogramSet): VeloValidation {
  const counts = histograms.get(COUNTS_ID).bins;
  const [events, tracks, ghosts, reconstructible, foundVertices, fakes] = counts;
  const categories = CATEGORIES.map(([name], category) => {
    const [particles, found, clones, purityPerMille] = counts.subarray(TOTAL.size + CATEGORY.size * category);
    return { name, particles, found, clones, purity: found > 0 ? purityPerMille / 1000 / (found + clones) : null };
  });
  const vertices = reconstructible + fakes > 0 ? { reconstructible, found: foundVertices, fakes } : null;
  return { events, tracks, ghosts, categories, vertices };
}

export function validationFigures(histograms: HistogramSet): RunFigure[] {
  const { events, tracks, ghosts, categories, vertices } = validationOf(histograms);
  const [velo, long] = categories;
  return [
    { id: 'validation.events', title: 'Events validated', unit: '', value: events },
    shareFigure('validation.velo', 'VELO efficiency', velo.found, velo.particles),
    shareFigure('validation.long', 'Long-track efficiency', long.found, long.particles),
    shareFigure('validation.ghosts', 'Ghosts', ghosts, tracks),
    shareFigure('validation.clones', 'Clones', Math.min(velo.clones, velo.found), velo.found),
    shareFigure('validation.vertices', 'Vertex efficiency', vertices?.found ?? 0, vertices?.reconstructible ?? 0),
  ];
}
