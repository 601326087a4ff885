import type { ParticleCount, Tally } from '../../pipelines/watch/particle-count.js';

/** A share covers `spanMs`, the period of the trends, and ends `delayMs` ago, when the tallies around it are in. */
export const BEAM_SHARE = { spanMs: 2000, delayMs: 1500 };
/** With fewer particles in a tally, its rate says nothing about how long the beam was on. */
const TELLING_PARTICLES = 20;
/** A tally with less than this share of a recent rate lies mostly between spills. */
const PAUSE_SHARE = 0.25;
/** The bar goes on reading "beam on" for up to this many tallies after the last particle. */
const RECENT_TALLIES = 4;

const rateOf = ({ fromMs, toMs, particles }: Tally): number => particles / (toMs - fromMs);

/**
 * For what share of the time there was beam. The state in the bar outlasts every spill by its window, so good beam time
 * cannot be summed from it.
 */
export class BeamShare {
  private readonly wasOn = new WeakMap<Tally, boolean>();

  constructor(private readonly particles: ParticleCount) {}

  /** Call it with every observation, and with the state in the bar. Null while nothing is known. */
  measure(nowMs: number, isOn: boolean): number | null {
    const toMs = nowMs - BEAM_SHARE.delayMs;
    let [knownMs, beamMs] = [0, 0];
    this.particles.tallies.forEach((tally, index) => {
      if (!this.wasOn.has(tally)) this.wasOn.set(tally, isOn);
      const overlapMs = Math.min(toMs, tally.toMs) - Math.max(toMs - BEAM_SHARE.spanMs, tally.fromMs);
      if (overlapMs <= 0) return;
      knownMs += overlapMs;
      beamMs += overlapMs * this.shareOf(index);
    });
    return knownMs > 0 ? beamMs / knownMs : null;
  }

  private shareOf(index: number): number {
    const { tallies } = this.particles;
    const upToNext = (before: number): Tally[] => tallies.slice(Math.max(0, index - before), index + 2);
    const [tally, recent] = [tallies[index], upToNext(RECENT_TALLIES)];
    const most = Math.max(...recent.map(({ particles }) => particles));
    if (most < TELLING_PARTICLES) {
      // Without any count, tracks alone can have shown beam.
      const goesOn = most === 0 || upToNext(0).some(({ particles }) => particles > 0);
      return Number(goesOn && this.wasOn.get(tally));
    }
    const peak = Math.max(...recent.map(rateOf));
    const isPause = (it: Tally): boolean => rateOf(it) < PAUSE_SHARE * peak;
    if (isPause(tally)) return rateOf(tally) / peak;
    // At a spill's edge, the rate against that inside the spill tells how much of the tally had beam.
    return upToNext(1).some(isPause) ? rateOf(tally) / Math.max(...upToNext(1).map(rateOf)) : 1;
  }
}
