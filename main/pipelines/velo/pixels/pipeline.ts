import { type PixelVeloSettings, pixelVeloSettingsSchema } from '../../../../common/velo/velo.js';
import { PIXEL_PACKET, XY_STEP_MM, Z_STEP_MM } from '../../../formats/velo/packet.js';
import { readShaders, record, wgslConstants } from '../../../dataplane/layout.js';
import type { Pipeline } from '../../../dataplane/pipeline.js';
import { wgslReals } from '../layout.js';
import { type VeloDetector, veloPipeline } from '../pipeline.js';
import { LAYERS, PIXEL, SEARCH, SWEEPS } from './cuts.js';
import { PixelTrackFinder } from './finder.js';
import { AZIMUTH } from './layers.js';

/** A sorted hit in the GPU's scratch: 32 bytes, which memory delivers in one piece. */
const HIT = record('key', 'xy', 'state', 'previous', 'chi2Sum', 'costSum', 'bidKey', 'bidHits');

const PIXEL_DETECTOR: VeloDetector = {
  name: 'velo',
  format: PIXEL_PACKET,
  // A track has three hits or more and shares none, so this room always suffices.
  room: {
    tracks: (hits) => Math.floor(hits / 3),
    listEntries: (hits) => hits,
    finderWords: (hits) => (1 + HIT.size) * hits,
  },
  createFinder: () => new PixelTrackFinder(),
  finderCode: () =>
    [
      wgslConstants('', { layers: LAYERS, sweepCount: SWEEPS.length }),
      wgslConstants('HIT', HIT),
      wgslConstants('SEARCH', SEARCH),
      wgslReals('PIXEL', PIXEL),
      wgslReals('AZIMUTH', AZIMUTH),
      wgslReals('STEP', { xyMm: XY_STEP_MM, zMm: Z_STEP_MM }),
      `const SWEEPS = array(${SWEEPS.map((sweep) => `Sweep(${Object.values(sweep).join()})`).join()});\n`,
      readShaders('velo/pixel-layers', 'velo/pixel-search', 'velo/pixel-finder'),
    ].join(''),
};

/** Tracks, primary vertices and impact parameters in the pixel VELO. */
export function pixelVeloPipeline(settings: PixelVeloSettings = pixelVeloSettingsSchema.parse({})): Pipeline {
  return veloPipeline(PIXEL_DETECTOR, settings);
}
