import type { Pair } from '../../../../common/geometry/geometry.js';
import type { ClusterLog } from './cluster-log.js';

/** Multiples of `step` at which no particle is shared, also not by a slow sensor's neighbouring events. */
export const WRONG_STEPS = [-23, -13, -7, 7, 13, 23];
/** The clusters of one event are not independent evidence. */
const COUNTED_AT_ONCE = 4;
const MIN_MATCHED_EVENTS = 6;
/** The log-likelihood ratio that one trial must reach. Chance does so once in a million. */
const SIGNIFICANT = 12;

/** Where the partner sees a particle that the plane has seen. The planes need not be aligned for it. */
export interface Correlation {
  /** The plane's axis, and its sign, that runs along the partner's x and along its y. */
  axes: Pair;
  signs: Pair;
  shiftMm: Pair;
  /** Half the window. */
  reachMm: Pair;
}

/** Of the plane's clusters, by index. */
export interface Sample {
  from: number;
  to: number;
}

export interface Evidence {
  /** The share of the plane's clusters that the partner has seen too, and that share under wrong offsets. */
  matched: number;
  accidental: number;
}

/** A plane whose step is in question, and the one that it is compared with. An offset is added to the plane's keys. */
export class PlanePair {
  /** Offsets this far apart can be told apart. */
  readonly step: number;
  private near = -1;

  /** `tolerance` is 0 for trigger numbers. */
  constructor(
    readonly own: ClusterLog,
    readonly partner: ClusterLog,
    readonly tolerance: number,
  ) {
    this.step = tolerance > 0 ? 2 * tolerance : 1;
  }

  /** A sample of a few busy events is not worth a search. */
  canTell({ from, to }: Sample): boolean {
    let events = 1;
    for (let index = from + 1; index < to; index++) if (this.own.key(index) !== this.own.key(index - 1)) events++;
    return events >= 2 * MIN_MATCHED_EVENTS;
  }

  /** Whether the partner has seen this cluster of the plane. */
  matches(index: number, offset: number, { axes, signs, shiftMm, reachMm }: Correlation): boolean {
    const { own, partner, tolerance } = this;
    const key = own.key(index) + offset;
    const x = signs[0] * own.float(index, axes[0]) + shiftMm[0];
    const y = signs[1] * own.float(index, axes[1]) + shiftMm[1];
    this.near = partner.indexOf(key - tolerance, this.near);
    return partner.hasNear(this.near, key + tolerance, x, y, reachMm);
  }

  /** How often one offset matches where the other does not, and the reverse. */
  compare(
    { from, to }: Sample,
    offset: number,
    other: number,
    correlation: Correlation,
  ): [wins: number, losses: number] {
    let [wins, losses] = [0, 0];
    for (let index = from; index < to; index++) {
      const isMatch = this.matches(index, offset, correlation);
      if (isMatch === this.matches(index, other, correlation)) continue;
      if (isMatch) wins++;
      else losses++;
    }
    return [wins, losses];
  }

  /** Undefined unless the sample correlates beyond doubt, when this offset is the best of so many `trials`. */
  evidence(
    sample: Sample,
    offset: number,
    correlation: Correlation,
    trials: number,
    leastAccidental = 0,
  ): Evidence | undefined {
    const { counted, matches, events } = this.count(sample, offset, correlation);
    if (events < MIN_MATCHED_EVENTS) return undefined;
    const wrong = WRONG_STEPS.reduce(
      (sum, steps) => sum + this.count(sample, offset + steps * this.step, correlation).matches,
      0,
    );
    const matched = matches / counted;
    const accidental = Math.max(leastAccidental, (wrong + 2) / (WRONG_STEPS.length * counted));
    if (matched <= accidental) return undefined;
    const ofMisses = matched < 1 ? (1 - matched) * Math.log((1 - matched) / (1 - accidental)) : 0;
    const logRatio = counted * (matched * Math.log(matched / accidental) + ofMisses);
    return logRatio > SIGNIFICANT + Math.log(trials) ? { matched, accidental } : undefined;
  }

  private count(
    { from, to }: Sample,
    offset: number,
    correlation: Correlation,
  ): { counted: number; matches: number; events: number } {
    let [counted, matches, events] = [0, 0, 0];
    let [key, atOnce, matchedKey] = [NaN, 0, NaN];
    for (let index = from; index < to; index++) {
      atOnce = this.own.key(index) === key ? atOnce + 1 : 1;
      key = this.own.key(index);
      if (atOnce > COUNTED_AT_ONCE) continue;
      counted++;
      if (!this.matches(index, offset, correlation)) continue;
      matches++;
      if (key !== matchedKey) events++;
      matchedKey = key;
    }
    return { counted, matches, events };
  }
}
