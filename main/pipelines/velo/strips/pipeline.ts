import { type FastVeloSettings, fastVeloSettingsSchema } from '../../../../common/velo/velo.js';
import { STEPS_PER_STRIP, STRIP_PACKET } from '../../../formats/velo/packet.js';
import {
  INNER_STRIPS,
  SENSOR_STRIPS,
  SENSOR_Z_MM,
  STATIONS,
  STRIPS,
  ZONE_STRIPS,
  ZONES,
} from '../../../formats/velo/strip-geometry.js';
import { readShaders, record, sizedRecord, wgslConstants } from '../../../dataplane/layout.js';
import type { Pipeline } from '../../../dataplane/pipeline.js';
import { wgslReals } from '../layout.js';
import { type VeloDetector, veloPipeline } from '../pipeline.js';
import { RADII_MM } from './clusters.js';
import { LIMIT, PASSES, RZ, SPACE } from './cuts.js';
import { CANDIDATES_PER_TRACK, FastVeloFinder } from './finder.js';

/** The GPU's scratch: the sorted clusters, then the candidates. */
const CLUSTER = record('key', 'radius', 'isTagged');
const CANDIDATE = sizedRecord({ key: 1, zone: 1, score: 1, isClone: 1, hits: STATIONS });

/** Tracks may share clusters, so no room is certain to suffice. This is about twice what collisions need. */
const trackRoom = (hits: number): number => 32 + Math.ceil(hits / 8);

export const STRIP_DETECTOR: VeloDetector = {
  name: 'fast-velo',
  format: STRIP_PACKET,
  room: {
    tracks: trackRoom,
    listEntries: (hits) => 64 + Math.ceil(1.5 * hits),
    finderWords: (hits) => CLUSTER.size * hits + CANDIDATE.size * CANDIDATES_PER_TRACK * trackRoom(hits),
  },
  createFinder: () => new FastVeloFinder(),
  conditions: () => new Uint32Array(Float32Array.from([...SENSOR_Z_MM, ...RADII_MM]).buffer),
  finderCode: () =>
    [
      wgslConstants('', {
        stations: STATIONS,
        zones: ZONES,
        zoneStrips: ZONE_STRIPS,
        innerStrips: INNER_STRIPS,
        sensorStrips: SENSOR_STRIPS,
        stepsPerStrip: STEPS_PER_STRIP,
        candidatesPerTrack: CANDIDATES_PER_TRACK,
        passCount: PASSES.length,
      }),
      ...Object.entries({ CLUSTER, CANDIDATE, LIMIT }).map(([prefix, values]) => wgslConstants(prefix, values)),
      ...Object.entries({ STRIPS, RZ, SPACE }).map(([prefix, values]) => wgslReals(prefix, values)),
      `const PASSES = array(${PASSES.map((pass) => `Pass(${Object.values(pass).join()})`).join()});\n`,
      readShaders('velo/strip-clusters', 'velo/strip-rz', 'velo/strip-space', 'velo/strip-finder'),
    ].join(''),
};

/** Tracks, primary vertices and impact parameters in the R/φ strip VELO, after Callot's FastVelo and Corvo's port. */
export function fastVeloPipeline(settings: FastVeloSettings = fastVeloSettingsSchema.parse({})): Pipeline {
  return veloPipeline(STRIP_DETECTOR, settings);
}
