import { medianOf } from '../../../../common/statistics/median.js';
import { readoutOf } from '../readout.js';
import { coincidenceRateHz, isReadout } from '../../../../common/devices/reading-roles.js';
import type { AcquisitionStatus } from '../../../../common/runs/acquisition.js';
import type { Setup } from '../../../../common/setup/setup.js';
import type { BeamCounter } from '../../watch/particle-count.js';

/** Counted on arrival where a plane is a source of its own, else by the reconstruction. */
export const hitsOf =
  (plane: string) =>
  (status: AcquisitionStatus): number =>
    status.sources.find((account) => account.source === plane)?.hits ||
    (status.summary?.planes.find(({ name }) => name === plane)?.hits ?? 0);

export const tracksOf = (status: AcquisitionStatus): number => status.summary?.tracks ?? 0;

/** The tracks so far. Planes that form none, as under a source in a lab, count their clusters instead. */
export function particlesOf({ summary }: AcquisitionStatus): number {
  if (!summary) return 0;
  // Noise can fool the median plane, but one dead plane cannot.
  return summary.isTrackless ? medianOf(summary.planes.map(({ clusters }) => clusters)) : summary.tracks;
}

/** With EUDAQ2 the reconstruction counts the hits, so the triggers must be its own too, or its lag would pass for silence. */
const BY_TRIGGERS: BeamCounter = {
  inData: (from, to) => (to.summary?.frames ?? 0) - (from.summary?.frames ?? 0),
  reconstructed: particlesOf,
};

/** By the scintillators, or without them by the planes' hits. */
export function telescopeBeamCounter(setup: Setup): BeamCounter {
  if (readoutOf(setup).timing === 'triggered') return BY_TRIGGERS;
  const counters = setup.planes.map(({ geometry }) => hitsOf(geometry.name));
  return {
    scaler(devices) {
      const rateHz = coincidenceRateHz(devices);
      return rateHz === null ? undefined : { rateHz, polledAtMs: devices.find(isReadout)?.polledAtMs };
    },
    inData: (from, to) => medianOf(counters.map((hits) => hits(to) - hits(from))),
    reconstructed: particlesOf,
  };
}
