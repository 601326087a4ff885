import { medianOf } from '../../../../common/statistics/median.js';
import type { AcquisitionStatus } from '../../../../common/runs/acquisition.js';
import type { AlarmCondition } from '../../../../common/devices/devices.js';
import type { Setup } from '../../../../common/setup/setup.js';
import type { Moment } from '../../watch/history.js';
import { BEAM_PARTICLES, type ParticleCount, type Tally } from '../../watch/particle-count.js';
import { hitsOf, tracksOf } from './counters.js';

/** So many particles cannot all miss a working plane. */
const CONVINCING_PARTICLES = 20;
/** A particle shows in the data, and in the tracks, within this time. */
const READ_LAG_MS = 1000;
/** Particles count only for this long, or a night of cosmic rays would add up to a beam. */
const EVIDENCE_MS = 10_000;
const NO_TRACKS_MS = 8000;
const NO_TRACKS_PARTICLES = 500;
/** Of the particles. A small sensor covers little of the scintillators, and a loaded reconstruction sees a sample. */
const FAIR_SHARE = { hits: 0.02, tracks: 0.002 };
/** Fewer counts than this do not tell their share. */
const RECOVERY_COUNTS = 20;

/**
 * Watches a counter that particles should move. Once it is found stuck, it stays so, beam or no beam, until it counts a
 * fair share of the particles: a little noise is no recovery.
 */
class Standstill {
  private since: Moment | undefined;
  /** While it is stuck: the last tally seen with the count at that time, and what has come since it was last judged. */
  private trial: { tally: Tally | undefined; count: number; gained: number; particles: number } | undefined;

  constructor(
    private readonly counter: (status: AcquisitionStatus) => number,
    private readonly fairShare: number,
  ) {}

  /** For how long it has been stuck, and what it has counted all the same; undefined unless `isConvincing` has said so. */
  check(
    now: Moment,
    particles: ParticleCount,
    leastMs: number,
    isConvincing: (particles: number, since: Moment) => boolean,
  ): { forMs: number; strays: number } | undefined {
    const [count, tally] = [this.counter(now.status), particles.tallies.at(-1)];
    if (this.hasRecovered(count, tally)) this.trial = undefined;
    if (!this.since || (!this.trial && count !== this.counter(this.since.status))) this.since = now;
    const { since } = this;
    const forMs = now.atMs - since.atMs;
    const missed = particles.between(Math.max(since.atMs, now.atMs - EVIDENCE_MS), now.atMs - READ_LAG_MS);
    if (forMs >= leastMs && isConvincing(missed, since)) this.trial ??= { tally, count, gained: 0, particles: 0 };
    return this.trial && { forMs, strays: count - this.counter(since.status) };
  }

  private hasRecovered(count: number, tally: Tally | undefined): boolean {
    const { trial, fairShare } = this;
    if (!trial || !tally || tally === trial.tally) return false;
    // Noise goes on between spills, and would add up.
    if (tally.particles >= BEAM_PARTICLES) {
      trial.gained += count - trial.count;
      trial.particles += tally.particles;
    }
    [trial.tally, trial.count] = [tally, count];
    const fair = fairShare * trial.particles;
    if (trial.gained >= Math.max(RECOVERY_COUNTS, fair)) return true;
    if (fair >= RECOVERY_COUNTS) trial.gained = trial.particles = 0;
    return false;
  }
}

/** Finds planes without hits, and a telescope without tracks, while particles come. With all quiet there is just no beam. */
export class SilenceWatch {
  private readonly hits = new Map<string, Standstill>();
  private readonly tracks = new Standstill(tracksOf, FAIR_SHARE.tracks);

  constructor(private readonly particles: ParticleCount) {}

  silentPlanes(now: Moment, setup: Setup): AlarmCondition[] {
    return setup.planes.flatMap(({ geometry: { name } }) => {
      const hits = this.hits.get(name) ?? new Standstill(hitsOf(name), FAIR_SHARE.hits);
      this.hits.set(name, hits);
      const leastMs = 1000 * setup.alarms.silentPlaneS;
      const quiet = hits.check(now, this.particles, leastMs, (missed) => missed >= CONVINCING_PARTICLES);
      if (!quiet) return [];
      const sent = quiet.strays > 0 ? 'next to no hits' : 'no hit';
      return {
        code: 'silent-plane',
        subject: name,
        severity: 'error',
        what: `Plane ${name} has sent ${sent} for ${Math.round(quiet.forMs / 1000)} s, although there is beam.`,
        remedy: 'Check its threshold, bias, low voltage and link. Then stop, configure and start again.',
      };
    });
  }

  noTracks(now: Moment): AlarmCondition[] {
    const isConvincing = (missed: number, since: Moment): boolean => {
      // The reconstruction must have got to those particles. One that lags has not yet had its chance.
      const before = since.status.summary?.planes;
      const seen = now.status.summary?.planes.map(({ hits }, plane) => hits - (before?.[plane].hits ?? 0)) ?? [];
      return this.particles.isByScaler && missed >= NO_TRACKS_PARTICLES && medianOf(seen) >= CONVINCING_PARTICLES;
    };
    if (!this.tracks.check(now, this.particles, NO_TRACKS_MS, isConvincing)) return [];
    return [
      {
        code: 'no-tracks',
        severity: 'warning',
        what: 'There is beam, but no track is found.',
        remedy: 'Look at the cut-flow for where tracks die. Check the time offsets, then align.',
      },
    ];
  }
}
