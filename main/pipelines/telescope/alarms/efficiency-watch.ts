import type { PlaneHealth } from '../../../../common/alarms/alarms.js';
import type { AlarmCondition } from '../../../../common/devices/devices.js';
import { clopperPearson } from '../../../../common/statistics/clopper-pearson.js';
import { sum } from '../../../../common/statistics/sum.js';
import { pooled } from './peaks.js';
import { type PlaneSample, WINDOW_TRACKS } from './track-window.js';

/** Windows come every few seconds, all week: a false alarm must be rarer than one in a million. */
const CONFIDENCE = 1 - 1e-6;
/** The first may hold the onset of another fault, which has had time to show by the end of the second. */
const LOW_WINDOWS = 2;
/** An alarm holds until the fall is this share of the limit. */
const CLEARING_SHARE = 0.7;

/** Measures one plane, and compares its efficiency with the best that it has had. */
export class EfficiencyWatch {
  alarmConditions: AlarmCondition[] = [];
  latest: (Pick<PlaneHealth, 'efficiency' | 'residualUm'> & { atMs: number }) | undefined;
  private samples: PlaneSample[] = [];
  private best = 0;
  /** The best from before the tracks were spoilt by noise. */
  private cleanBest: number | undefined;
  private lowWindows = 0;

  constructor(private readonly name: string) {}

  /** Keeps only the best efficiency. */
  forget(): void {
    [this.alarmConditions, this.latest, this.samples, this.lowWindows] = [[], undefined, [], 0];
  }

  /** When a plane has moved, tracks miss clusters that are there. That is no fall, unless one was found before. */
  startAfresh(): void {
    this.samples = [];
    if (this.alarmConditions.length === 0) [this.best, this.lowWindows] = [0, 0];
  }

  /** Tracks made of noise find no cluster. While there are such, the best so far is set aside. */
  followTracks(areSpoilt: boolean): void {
    if (areSpoilt) {
      this.cleanBest ??= this.best;
      this.startAfresh();
    } else [this.best, this.cleanBest] = [this.cleanBest ?? this.best, undefined];
  }

  /** `maxDrop` is the largest fall that is no fault. */
  add(sample: PlaneSample, maxDrop: number, nowMs: number): void {
    const { samples } = this;
    if (sample.probes > 0) samples.push(sample);
    const [matched, total] = [sum(samples.map((it) => it.matched)), sum(samples.map((it) => it.probes))];
    if (total < WINDOW_TRACKS) return;
    const residuals = [0, 1].map((axis) => pooled(samples.map((it) => it.residuals[axis])));
    const residualUm = residuals.map(({ entries, meanUm }) => (entries >= WINDOW_TRACKS / 4 ? meanUm : null));
    this.latest = { efficiency: { matched, total }, residualUm, atMs: nowMs };
    this.samples = [];

    const [low, high] = clopperPearson(matched, total, CONFIDENCE) ?? [0, 1];
    this.best = Math.max(this.best, low);
    const isLow =
      this.alarmConditions.length > 0
        ? matched / total < this.best - CLEARING_SHARE * maxDrop
        : high < this.best - maxDrop;
    this.lowWindows = isLow ? this.lowWindows + 1 : 0;
    const [now, before] = [matched / total, this.best].map((share) => (100 * share).toFixed(1));
    const drop: AlarmCondition = {
      code: 'efficiency-drop',
      subject: this.name,
      severity: 'warning',
      what: `The efficiency of plane ${this.name} has fallen to ${now} %, from at least ${before} %.`,
      remedy: 'Check its bias, threshold and temperature, and whether it is still in the beam.',
    };
    this.alarmConditions = this.lowWindows >= LOW_WINDOWS ? [drop] : [];
  }
}
