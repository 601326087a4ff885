import type { AcquisitionStatus } from '../../../common/acquisition.js';
import type { Vitals } from '../../../common/alarms.js';
import type { Condition } from '../../../common/devices.js';
import type { Setup } from '../../../common/setup.js';
import { sum } from '../../../common/statistics/sum.js';
import { type History, hitsOf, type Moment, tracksOf } from './history.js';
import { medianOf, type ParticleCount } from './particle-count.js';

/** So many particles cannot all miss a working plane. */
const CONVINCING_PARTICLES = 20;
/** A particle shows in the data, and in the tracks, within this time. */
const READ_LAG_MS = 1000;
/** Particles count only for this long, or a night of cosmic rays would add up to a beam. */
const EVIDENCE_MS = 10_000;
const BEAM_WINDOW_MS = 1500;
const BEAM_PARTICLES = 3;
const NO_TRACKS_MS = 8000;
const NO_TRACKS_PARTICLES = 500;

export function beamState(history: History, { tallies }: ParticleCount): Vitals['beam'] {
  if (history.rise(BEAM_WINDOW_MS, tracksOf) >= BEAM_PARTICLES) return 'on';
  const recent = tallies.filter(({ toMs }) => toMs > history.now.atMs - BEAM_WINDOW_MS);
  if (sum(recent.map(({ particles }) => particles)) >= BEAM_PARTICLES) return 'on';
  return recent.length > 0 && history.ago(BEAM_WINDOW_MS) ? 'off' : 'unknown';
}

/** Watches a counter that particles should move. Once it is found stuck, it stays so until it moves, beam or no beam. */
class Standstill {
  private since: Moment | undefined;
  private isStuck = false;

  constructor(private readonly counter: (status: AcquisitionStatus) => number) {}

  /** For how long it has been stuck; undefined unless `isConvincing` has said so of the particles that came meanwhile. */
  stuckForMs(
    now: Moment,
    particles: ParticleCount,
    leastMs: number,
    isConvincing: (particles: number, since: Moment) => boolean,
  ): number | undefined {
    if (!this.since || this.counter(now.status) !== this.counter(this.since.status))
      [this.since, this.isStuck] = [now, false];
    const { since } = this;
    const missed = particles.between(Math.max(since.atMs, now.atMs - EVIDENCE_MS), now.atMs - READ_LAG_MS);
    this.isStuck ||= now.atMs - since.atMs >= leastMs && isConvincing(missed, since);
    return this.isStuck ? now.atMs - since.atMs : undefined;
  }
}

/** Finds planes without hits, and a telescope without tracks, while particles come. With all quiet there is just no beam. */
export class SilenceWatch {
  private readonly hits = new Map<string, Standstill>();
  private readonly tracks = new Standstill(tracksOf);

  constructor(private readonly particles: ParticleCount) {}

  silentPlanes(now: Moment, setup: Setup): Condition[] {
    return setup.planes.flatMap(({ geometry: { name } }) => {
      const hits = this.hits.get(name) ?? new Standstill(hitsOf(name));
      this.hits.set(name, hits);
      const leastMs = 1000 * setup.alarms.silentPlaneS;
      const quietMs = hits.stuckForMs(now, this.particles, leastMs, (missed) => missed >= CONVINCING_PARTICLES);
      if (quietMs === undefined) return [];
      return {
        code: 'silent-plane',
        subject: name,
        severity: 'error',
        what: `Plane ${name} has sent no hit for ${Math.round(quietMs / 1000)} s, although there is beam.`,
        remedy: 'Check its threshold, bias, low voltage and link. Then stop, configure and start again.',
      };
    });
  }

  noTracks(now: Moment): Condition[] {
    const isConvincing = (missed: number, since: Moment): boolean => {
      // The reconstruction must have got to those particles. One that lags has not yet had its chance.
      const before = since.status.summary?.planes;
      const seen = now.status.summary?.planes.map(({ hits }, plane) => hits - (before?.[plane].hits ?? 0)) ?? [];
      return this.particles.hasScintillators && missed >= NO_TRACKS_PARTICLES && medianOf(seen) >= CONVINCING_PARTICLES;
    };
    if (this.tracks.stuckForMs(now, this.particles, NO_TRACKS_MS, isConvincing) === undefined) return [];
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
