import type { AcquisitionStatus } from '../../../common/acquisition.js';
import type { Vitals } from '../../../common/alarms.js';
import type { Condition } from '../../../common/devices.js';
import { eudaqDeviceOf } from '../../../common/eudaq.js';
import type { Setup } from '../../../common/setup.js';
import type { History, Moment } from './history.js';

/** So many particles cannot all miss a working plane. */
const CONVINCING_PARTICLES = 20;
/** Counters of different origin are read up to this far apart. */
const READ_LAG_MS = 1000;
const BEAM_WINDOW_MS = 1500;
const NO_TRACKS_MS = 8000;
const NO_TRACKS_PARTICLES = 500;

/** Counted on arrival where a plane is a source of its own, else by the reconstruction. */
export const hitsOf =
  (source: string) =>
  (status: AcquisitionStatus): number =>
    status.sources.find((account) => account.source === source)?.hits ||
    (status.summary?.planes.find(({ name }) => name === source)?.hits ?? 0);

export const tracksOf = (status: AcquisitionStatus): number => status.summary?.tracks ?? 0;

/** By the scintillators; without them, by the median plane, which noise can fool but one dead plane cannot. */
function particlesBetween(from: Moment, to: Moment, setup: Setup): number {
  // There the reconstruction counts the hits, so the triggers must be its own too, or its lag would pass for silence.
  if (eudaqDeviceOf(setup)) return (to.status.summary?.frames ?? 0) - (from.status.summary?.frames ?? 0);
  if (from.coincidences !== null && to.coincidences !== null) return to.coincidences - from.coincidences;
  const hits = setup.planes.map(({ geometry: { name } }) => hitsOf(name)(to.status) - hitsOf(name)(from.status));
  return hits.sort((a, b) => a - b)[hits.length >> 1] ?? 0;
}

export function beamState(history: History, setup: Setup): Vitals['beam'] {
  const then = history.ago(BEAM_WINDOW_MS);
  if (history.rise(BEAM_WINDOW_MS, tracksOf) >= 3) return 'on';
  if (!then) return 'unknown';
  return particlesBetween(then, history.now, setup) >= 3 ? 'on' : 'off';
}

/** A plane is silent if it has had no hit while particles came. With everything quiet there is just no beam. */
export class SilenceWatch {
  /** When each plane last had a hit. */
  private readonly lastHit = new Map<string, Moment>();

  check(history: History, setup: Setup): Condition[] {
    const { now } = history;
    const settled = history.ago(READ_LAG_MS);
    return setup.planes.flatMap(({ geometry: { name } }) => {
      const last = this.lastHit.get(name);
      if (!last || hitsOf(name)(now.status) !== hitsOf(name)(last.status)) {
        this.lastHit.set(name, now);
        return [];
      }
      const quietS = (now.atMs - last.atMs) / 1000;
      if (!settled || quietS < setup.alarms.silentPlaneS) return [];
      if (particlesBetween(last, settled, setup) < CONVINCING_PARTICLES) return [];
      return {
        code: 'silent-plane',
        subject: name,
        severity: 'error',
        what: `Plane ${name} has sent no hit for ${Math.round(quietS)} s, although there is beam.`,
        remedy: 'Check its threshold, bias, low voltage and link. Then stop, configure and start again.',
      };
    });
  }
}

export function noTracks(history: History, setup: Setup): Condition[] {
  const [then, settled] = [history.ago(NO_TRACKS_MS), history.ago(READ_LAG_MS)];
  if (!then || !settled || !then.status.summary || history.rise(NO_TRACKS_MS, tracksOf) > 0) return [];
  if (then.coincidences === null || particlesBetween(then, settled, setup) < NO_TRACKS_PARTICLES) return [];
  return [
    {
      code: 'no-tracks',
      severity: 'warning',
      what: 'There is beam, but no track is found.',
      remedy: 'Look at the cut-flow for where tracks die. Check the time offsets, then align.',
    },
  ];
}
