import { type Axis, histogramOffsets, HistogramSet, type HistogramSpec } from '../../../common/histogram.js';
import type {
  TrueParticle,
  VeloResult,
  VeloTrack,
  VeloTruth,
  VeloValidation,
  VeloVertex,
} from '../../../common/velo.js';
import { HistogramFiller } from '../../trigger/histogram-filler.js';

/** A track matches a particle that made strictly more than this share of its hits. */
const MATCH_PURITY = 0.7;
const FAST_MEV = 5000;
const VERTEX_MATCH_MM = 1;
const RECONSTRUCTIBLE_VERTEX_TRACKS = 5;

const isFast = (particle: TrueParticle): boolean => particle.momentumMeV > FAST_MEV;
const CATEGORIES: [string, (particle: TrueParticle) => boolean][] = [
  ['VELO', (particle) => particle.hasVelo],
  ['Long', (particle) => particle.isLong],
  ['Long, p > 5 GeV', (particle) => particle.isLong && isFast(particle)],
  ['Long from strange decays', (particle) => particle.isLong && particle.isFromStrange],
  ['Long from B decays', (particle) => particle.isLong && particle.isFromBeauty],
  ['Long from B decays, p > 5 GeV', (particle) => particle.isLong && particle.isFromBeauty && isFast(particle)],
];

const spec = (id: string, title: string, x: Axis, more?: Partial<HistogramSpec>): HistogramSpec => ({
  id,
  kind: id,
  title,
  group: 'Validation',
  x,
  ...more,
});
const MOMENTUM: Axis = { title: 'True momentum', unit: 'GeV/c', bins: 25, min: 0, max: 50 };
const ETA: Axis = { title: 'True η', bins: 24, min: -6, max: 6 };
const INVERSE_PT: Axis = { title: '1 / true pT', unit: 'c/GeV', bins: 6, min: 0, max: 3 };
const IP_X: Axis = { title: 'Impact parameter in x', unit: 'µm', bins: 200, min: -400, max: 400 };

export const VALIDATION_HISTOGRAMS: readonly HistogramSpec[] = [
  spec('true-momentum', 'Long particles', MOMENTUM, { hidden: true }),
  spec('efficiency-momentum', 'Efficiency of long tracks against momentum', MOMENTUM, {
    denominatorId: 'true-momentum',
  }),
  spec('true-eta', 'VELO particles', ETA, { hidden: true }),
  spec('efficiency-eta', 'Efficiency of VELO tracks against η', ETA, { denominatorId: 'true-eta' }),
  spec('ip-x', 'Impact-parameter resolution of long tracks', IP_X, { gaussianCore: true }),
  spec('ip-x-pt', 'Impact-parameter resolution against 1 / pT', INVERSE_PT, { y: IP_X }),
  spec(
    'vertex-error-z',
    'Primary vertex resolution in z',
    { title: 'Found − true z', unit: 'µm', bins: 100, min: -1000, max: 1000 },
    { gaussianCore: true },
  ),
];
const [TRUE_P, FOUND_P, TRUE_ETA, FOUND_ETA, IP, IP_BY_PT, VERTEX_ERROR] = VALIDATION_HISTOGRAMS.keys();

/** Tracks that are only lists of hits give counts, but no resolutions. */
type Found = { tracks: (Pick<VeloTrack, 'hits'> | VeloTrack)[] } & Partial<Pick<VeloResult, 'vertices'>>;

/** Compares results with truth, by the rules of the public samples' own validator. Electrons are in no category. */
export class VeloValidator {
  readonly histograms: HistogramSet;
  private readonly filler: HistogramFiller;
  private readonly totals = { events: 0, tracks: 0, ghosts: 0 };
  private readonly counts = CATEGORIES.map(() => ({ particles: 0, found: 0, clones: 0, puritySum: 0 }));
  private vertexCounts: VeloValidation['vertices'] = null;

  constructor(sums: Float64Array = new Float64Array(histogramOffsets(VALIDATION_HISTOGRAMS).length)) {
    this.histograms = new HistogramSet(VALIDATION_HISTOGRAMS, sums);
    this.filler = new HistogramFiller(VALIDATION_HISTOGRAMS, sums);
  }

  add({ tracks, vertices = [] }: Found, truth: VeloTruth): void {
    const matches = this.match(tracks, truth.particles);
    this.totals.events++;
    this.totals.tracks += tracks.length;
    for (const particle of truth.particles) {
      if (Math.abs(particle.pdgCode) === 11) continue;
      const own = matches.get(particle) ?? [];
      CATEGORIES.forEach(([, includes], category) => {
        if (!includes(particle)) return;
        const counts = this.counts[category];
        counts.particles++;
        counts.found += Math.min(own.length, 1);
        counts.clones += Math.max(own.length - 1, 0);
        for (const { purity } of own) counts.puritySum += purity;
      });
      if (particle.isLong) this.filler.fill(TRUE_P, particle.momentumMeV / 1000);
      if (particle.hasVelo) this.filler.fill(TRUE_ETA, particle.eta);
      if (own.length === 0) continue;
      if (particle.isLong) this.filler.fill(FOUND_P, particle.momentumMeV / 1000);
      if (particle.hasVelo) this.filler.fill(FOUND_ETA, particle.eta);
      const { track } = own[0];
      if (particle.isLong && 'xMm' in track) this.fillImpactParameter(track, particle, vertices, truth);
    }
    if (truth.vertices) this.matchVertices(vertices, truth.vertices);
  }

  summary(): VeloValidation {
    const categories = this.counts.map(({ puritySum, ...counts }, category) => ({
      name: CATEGORIES[category][0],
      ...counts,
      purity: counts.found > 0 ? puritySum / (counts.found + counts.clones) : null,
    }));
    return { ...this.totals, categories, vertices: this.vertexCounts && { ...this.vertexCounts } };
  }

  private match(
    tracks: Found['tracks'],
    particles: TrueParticle[],
  ): Map<TrueParticle, { track: Found['tracks'][number]; purity: number }[]> {
    const makers: TrueParticle[][] = [];
    for (const particle of particles) for (const hit of new Set(particle.hits)) (makers[hit] ??= []).push(particle);
    const matches = new Map<TrueParticle, { track: Found['tracks'][number]; purity: number }[]>();
    const seen = new Set<string>();
    for (const track of tracks) {
      if (seen.size === seen.add(track.hits.join()).size) continue;
      const shares = new Map<TrueParticle, number>();
      for (const hit of track.hits)
        for (const maker of makers[hit] ?? []) shares.set(maker, (shares.get(maker) ?? 0) + 1);
      const matched = [...shares].filter(
        ([, hits]) => track.hits.length >= 2 && hits / track.hits.length > MATCH_PURITY,
      );
      if (matched.length === 0) this.totals.ghosts++;
      for (const [particle, hits] of matched) {
        matches.set(particle, [...(matches.get(particle) ?? []), { track, purity: hits / track.hits.length }]);
      }
    }
    return matches;
  }

  /** Against the true vertex where it is known; else against the nearest found one, for particles from no decay. */
  private fillImpactParameter(track: VeloTrack, particle: TrueParticle, found: VeloVertex[], truth: VeloTruth): void {
    const index = truth.vertices
      ? particle.vertex
      : particle.isFromBeauty || particle.isFromStrange
        ? null
        : track.vertex;
    if (index === undefined || index === null) return;
    const vertex = (truth.vertices ?? found)[index];
    const missUm = 1000 * (track.xMm + track.slopeX * vertex.zMm - vertex.xMm);
    this.filler.fill(IP, missUm);
    this.filler.fillMap(IP_BY_PT, 1000 / particle.ptMeV, missUm);
  }

  private matchVertices(found: VeloVertex[], real: VeloVertex[]): void {
    const counts = (this.vertexCounts ??= { reconstructible: 0, found: 0, fakes: 0 });
    const unmatched = new Set(found);
    for (const vertex of real.toSorted((a, b) => b.tracks - a.tracks)) {
      const distanceMm = (other: VeloVertex): number => Math.abs(other.zMm - vertex.zMm);
      const match = [...unmatched]
        .sort((a, b) => distanceMm(a) - distanceMm(b))
        .find((other) => distanceMm(other) < VERTEX_MATCH_MM);
      if (match) unmatched.delete(match);
      if (vertex.tracks < RECONSTRUCTIBLE_VERTEX_TRACKS) continue;
      counts.reconstructible++;
      if (!match) continue;
      counts.found++;
      this.filler.fill(VERTEX_ERROR, 1000 * (match.zMm - vertex.zMm));
    }
    counts.fakes += unmatched.size;
  }
}
