import { COINCIDENCE_COLUMN } from '../../formats/mupix/packet.js';
import type { Random } from '../random.js';
import { drawCount, drawGapNs, type HitSink } from './counting.js';

const EFFICIENCY = 0.995;
const JITTER_NS = 0.7;
const DARK_RATE_HZ = 5;

/** Two tiles and their coincidence unit. Calls come in the order of their times. */
export class Scintillators {
  sink: HitSink | undefined;
  windowNs = 0;
  readonly singles = [0, 0];
  coincidences = 0;
  private readonly lastPulseNs = [-Infinity, -Infinity];
  private nextDarkNs = Infinity;

  constructor(private readonly random: Random) {}

  powerCycle(): void {
    this.singles.fill(0);
    this.coincidences = 0;
    this.windowNs = 0;
  }

  prepare(nowNs: number): void {
    this.nextDarkNs = nowNs + drawGapNs(2 * DARK_RATE_HZ, this.random);
  }

  passUntil(timeNs: number): void {
    for (; this.nextDarkNs < timeNs; this.nextDarkNs += drawGapNs(2 * DARK_RATE_HZ, this.random)) {
      this.pulse(this.random.integer(2), this.nextDarkNs, 1);
    }
  }

  /** Instead of `passUntil` when nobody wants the pulses: only counts them. */
  countUntil(fromNs: number, toNs: number): void {
    for (const tile of [0, 1]) this.singles[tile] += drawCount((DARK_RATE_HZ * (toNs - fromNs)) / 1e9, this.random);
  }

  /** A particle, which for the counters stands for `weight` of them. */
  cross(tile: number, timeNs: number, weight: number): void {
    if (this.random.uniform() < EFFICIENCY) this.pulse(tile, timeNs + JITTER_NS * this.random.gaussian(), weight);
  }

  private pulse(tile: number, timeNs: number, weight: number): void {
    this.singles[tile] += weight;
    this.lastPulseNs[tile] = timeNs;
    this.sink?.add(tile, 0, timeNs, 0);
    const otherNs = this.lastPulseNs[1 - tile];
    if (Math.abs(timeNs - otherNs) > this.windowNs) return;
    this.coincidences += weight;
    this.lastPulseNs.fill(-Infinity);
    this.sink?.add(COINCIDENCE_COLUMN, 0, (timeNs + otherNs) / 2, 0);
  }
}
