import { histogramOffsets, HistogramSet } from '../../../common/histograms/histogram.js';
import type { TrueParticle, VeloResult, VeloTrack, VeloTruth, VeloVertex } from '../../../common/velo/velo.js';
import { HistogramFiller } from '../../dataplane/histogram-filler.js';
import { CATEGORIES, CATEGORY, COUNTS_ID, PLOT, TOTAL, VALIDATION_HISTOGRAMS } from './validation-sums.js';

/** A track matches a particle that made strictly more than this share of its hits. */
const MATCH_PURITY = 0.7;
const VERTEX_MATCH_MM = 1;
const RECONSTRUCTIBLE_VERTEX_TRACKS = 5;

/** Tracks that are only lists of hits give counts, but no resolutions. */
type Found = { tracks: (Pick<VeloTrack, 'hits'> | VeloTrack)[] } & Partial<Pick<VeloResult, 'vertices'>>;

/** Compares results with truth, by the rules of the public samples' own validator. Electrons are in no category. */
export class VeloValidator {
  readonly histograms: HistogramSet;
  private readonly filler: HistogramFiller;
  private readonly counts: Float64Array;

  /** `sums` holds `VALIDATION_HISTOGRAMS`, which are all that the validator keeps. */
  constructor(sums: Float64Array = new Float64Array(histogramOffsets(VALIDATION_HISTOGRAMS).length)) {
    this.histograms = new HistogramSet(VALIDATION_HISTOGRAMS, sums);
    this.filler = new HistogramFiller(VALIDATION_HISTOGRAMS, sums);
    this.counts = this.histograms.get(COUNTS_ID).bins;
  }

  add({ tracks, vertices = [] }: Found, truth: VeloTruth): void {
    const matches = this.match(tracks, truth.particles);
    this.counts[TOTAL.events]++;
    this.counts[TOTAL.tracks] += tracks.length;
    for (const particle of truth.particles) {
      if (Math.abs(particle.pdgCode) === 11) continue;
      const own = matches.get(particle) ?? [];
      CATEGORIES.forEach(([, includes], category) => {
        if (!includes(particle)) return;
        const at = TOTAL.size + CATEGORY.size * category;
        this.counts[at + CATEGORY.particles]++;
        this.counts[at + CATEGORY.found] += Math.min(own.length, 1);
        this.counts[at + CATEGORY.clones] += Math.max(own.length - 1, 0);
        for (const { purity } of own) this.counts[at + CATEGORY.purityPerMille] += Math.round(1000 * purity);
      });
      if (particle.isLong) this.filler.fill(PLOT.trueMomentum, particle.momentumMeV / 1000);
      if (particle.hasVelo) this.filler.fill(PLOT.trueEta, particle.eta);
      if (own.length === 0) continue;
      if (particle.isLong) this.filler.fill(PLOT.foundMomentum, particle.momentumMeV / 1000);
      if (particle.hasVelo) this.filler.fill(PLOT.foundEta, particle.eta);
      const { track } = own[0];
      if (particle.isLong && 'xMm' in track) this.fillImpactParameter(track, particle, vertices, truth);
    }
    if (truth.vertices) this.matchVertices(vertices, truth.vertices);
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
      if (matched.length === 0) this.counts[TOTAL.ghosts]++;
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
    this.filler.fill(PLOT.ip, missUm);
    this.filler.fillMap(PLOT.ipByPt, 1000 / particle.ptMeV, missUm);
  }

  private matchVertices(found: VeloVertex[], real: VeloVertex[]): void {
    const unmatched = new Set(found);
    for (const vertex of real.toSorted((a, b) => b.tracks - a.tracks)) {
      const distanceMm = (other: VeloVertex): number => Math.abs(other.zMm - vertex.zMm);
      const match = [...unmatched]
        .sort((a, b) => distanceMm(a) - distanceMm(b))
        .find((other) => distanceMm(other) < VERTEX_MATCH_MM);
      if (match) unmatched.delete(match);
      if (vertex.tracks < RECONSTRUCTIBLE_VERTEX_TRACKS) continue;
      this.counts[TOTAL.trueVertices]++;
      if (!match) continue;
      this.counts[TOTAL.foundVertices]++;
      this.filler.fill(PLOT.vertexError, 1000 * (match.zMm - vertex.zMm));
    }
    this.counts[TOTAL.fakeVertices] += unmatched.size;
  }
}
