import { SELECTION_FLAGS, MASS_GEV, type RichSettings } from '../../../../common/rich/rich.js';
import type { HistogramFiller } from '../../../dataplane/histogram-filler.js';
import { ALL_EVENTS_BIN, conditionBin, HISTOGRAM } from '../histograms.js';
import { FLAG, DECISION_SHIFT, DETAIL, FITTED_RINGS, NO_VALUE, RING } from '../layout.js';
import type { Hits } from './hits.js';
import { KinematicFit } from './kinematic-fit.js';
import { Masses } from './masses.js';
import { Mixture } from './mixture.js';
import type { Rings } from './rings.js';

const MAX_COUNTED_HITS = 2 ** (32 - DECISION_SHIFT.hits) - 1;
const bit = (isMet: boolean, condition: number): number => Number(isMet) << condition;

/** Judges an event by every condition, and fills the histograms of whole events. */
export class Selection {
  private invariantMassMeV = NO_VALUE;
  private missingMassExcessMeV = NO_VALUE;
  private signalChi2 = NO_VALUE;
  private threePionChi2 = NO_VALUE;
  private readonly masses: Masses;
  private readonly mixture: Mixture;
  private readonly fit: KinematicFit;

  constructor(private readonly settings: RichSettings) {
    this.masses = new Masses(settings);
    this.mixture = new Mixture(settings);
    this.fit = new KinematicFit(settings);
  }

  /** The event's decision word. */
  decide(level0Word: number, hits: Hits, rings: Rings, histograms: HistogramFiller): number {
    const { settings } = this;
    const hitCount = Math.min(hits.count + hits.excess, MAX_COUNTED_HITS);

    const both = level0Word & (level0Word >> 4);
    const chod = (both & 1) + ((both >> 1) & 1) + ((both >> 2) & 1) + ((both >> 3) & 1) >= settings.level0MinQuadrants;
    const richHits = hitCount >= settings.level0MinHits && hitCount <= settings.level0MaxHits;
    const muv3 = ((level0Word >> 8) & 15) >= settings.level0MinMuons;
    const level0 = chod && richHits && muv3;

    const hasHits = hitCount >= settings.minHits && hitCount <= settings.maxHits;
    const hasRings = rings.count >= settings.minRings;
    this.weigh(hits, rings);
    const masses =
      Math.abs(this.invariantMassMeV - 1000 * MASS_GEV.kaon) <= settings.massWindowMeV ||
      this.missingMassExcessMeV <= settings.missingMassExcessMeV;
    const fit =
      this.signalChi2 <= settings.maxFitChi2 && this.threePionChi2 - this.signalChi2 >= settings.minFitChi2Gap;
    const isSelected = settings.selection === 'kinematic-fit' ? fit : settings.selection === 'ring-count' || masses;
    const isOverflowing = hits.excess > 0 || rings.isOverflowing || rings.isCutShort;
    const ringTrigger = isOverflowing ? settings.overflow === 'accept' : hasHits && hasRings && isSelected;
    const accepted = (level0 || settings.trigger === 'rings') && (ringTrigger || settings.trigger === 'level0');

    const conditions =
      bit(accepted, FLAG.accepted) |
      bit(chod, FLAG.chod) |
      bit(richHits, FLAG.richHits) |
      bit(muv3, FLAG.muv3) |
      bit(level0, FLAG.level0) |
      bit(hasHits, FLAG.hits) |
      bit(hasRings, FLAG.rings) |
      bit(masses, FLAG.masses) |
      bit(fit, FLAG.fit) |
      bit(hits.excess > 0, FLAG.tooManyHits) |
      bit(rings.isOverflowing, FLAG.tooManyRings) |
      bit(rings.isCutShort, FLAG.tooMuchWork);
    this.fill(conditions, hitCount, rings, histograms);
    return conditions | (rings.count << DECISION_SHIFT.rings) | (hitCount << DECISION_SHIFT.hits);
  }

  /** Of the event last decided. */
  writeDetail(rings: Rings, reals: Float32Array, at: number): void {
    reals[at + DETAIL.invariantMass] = this.invariantMassMeV;
    reals[at + DETAIL.missingMassExcess] = this.missingMassExcessMeV;
    reals[at + DETAIL.signalChi2] = this.signalChi2;
    reals[at + DETAIL.threePionChi2] = this.threePionChi2;
    for (let index = 0; index < rings.count; index++) {
      const ring = at + DETAIL.rings + RING.size * index;
      reals[ring + RING.x] = rings.circles[index].x;
      reals[ring + RING.y] = rings.circles[index].y;
      reals[ring + RING.radius] = rings.circles[index].radius;
      reals[ring + RING.hits] = rings.hits[index];
    }
  }

  private weigh(hits: Hits, rings: Rings): void {
    const { masses, mixture, fit } = this;
    this.invariantMassMeV = this.signalChi2 = this.threePionChi2 = NO_VALUE;
    this.missingMassExcessMeV = rings.count === 2 ? masses.missingExcessMeV(rings.circles) : NO_VALUE;
    if (rings.count < FITTED_RINGS) return;
    this.invariantMassMeV = masses.invariantMeV(rings.circles);
    mixture.weigh(hits, rings);
    for (let ring = 0; ring < FITTED_RINGS; ring++) {
      mixture.sum(hits, ring, rings.circles[ring]);
      fit.setRing(ring, rings.circles[ring], mixture.spread);
    }
    for (let negative = 0; negative < FITTED_RINGS; negative++) {
      this.signalChi2 = Math.min(this.signalChi2, fit.chi2(negative, MASS_GEV.muon));
      this.threePionChi2 = Math.min(this.threePionChi2, fit.chi2(negative, MASS_GEV.pion));
    }
  }

  private fill(conditions: number, hitCount: number, rings: Rings, histograms: HistogramFiller): void {
    histograms.fill(HISTOGRAM.hits, hitCount);
    histograms.addToBin(HISTOGRAM.ringCounts, rings.count, 1);
    for (let index = 0; index < rings.count; index++) {
      const { x, y, radius } = rings.circles[index];
      histograms.fill(HISTOGRAM.radii, radius);
      histograms.fill(HISTOGRAM.ringHits, rings.hits[index]);
      histograms.fillMap(HISTOGRAM.centres, x, y);
    }
    histograms.fill(HISTOGRAM.invariantMass, this.invariantMassMeV);
    histograms.fill(HISTOGRAM.missingMass, this.missingMassExcessMeV);
    histograms.fill(HISTOGRAM.signalChi2, this.signalChi2);
    if (this.signalChi2 !== NO_VALUE) histograms.fill(HISTOGRAM.chi2Gap, this.threePionChi2 - this.signalChi2);
    for (let condition = 0; condition < SELECTION_FLAGS.length; condition++) {
      histograms.addToBin(HISTOGRAM.conditions, conditionBin(condition), (conditions >> condition) & 1);
    }
    histograms.addToBin(HISTOGRAM.conditions, ALL_EVENTS_BIN, 1);
  }
}
