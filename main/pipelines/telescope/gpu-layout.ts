import { MAX_REGIONS } from '../../../common/geometry/geometry.js';
import { record, sizedRecord } from '../../dataplane/layout.js';
import { SHAPE } from './dut/layout.js';
import { WITNESSES } from './dut/watch.js';

/**
 * The GPU's working memory, all of it indexed by hit or frame so that no frame can overflow: per hit, its rank, its link,
 * a cluster and a `SHAPE`; per hit and search, a score; per frame, the layers' bounds.
 */
export const CLUSTER = record('x', 'y', 'time', 'firstHit');

export function scratchWords(layerCount: number, frameCount: number, hitCount: number): number {
  return hitCount * (2 + CLUSTER.size + SHAPE.size + layerCount + 1) + frameCount * 2 * layerCount;
}

/** The conditions start with these, then come a `LAYER` each, a `SEARCH` each, a `DUT` each, and the tables and maps. */
export const CUT = record(
  'timeBits',
  'requiredLayer',
  'inPixelCell',
  'timeRangeNs',
  'windowTicks',
  'offTimeTicks',
  'correlationTicks',
  'maxWork',
  'showerCombinations',
  'maxSlope',
  'maxChi2PerNdf',
  'roadChi2',
  'fitOffsetsAt',
  'findTablesAt',
  'fitTablesAt',
);

export const LAYER = sizedRecord({
  axisX: 3,
  axisY: 3,
  normal: 3,
  position: 3,
  pitch: 2,
  sigma: 2,
  lineWeight: 2,
  match: 2,
  edge: 2,
  pixels: 2,
  reach: 2,
  maskedAt: 1,
  unprobedAt: 1,
  // Each of these places is 0 where the layer has no such thing.
  residualAreaAt: 1,
  etaAt: 2,
  calibrationAt: 1,
  calibrationStride: 1,
  isSurrogate: 1,
  /** Its number among the DUTs, or `NONE`. */
  dut: 1,
});

export const SEARCH = record('layerSet', 'maxMissing');

export const DUT = sizedRecord({
  layer: 1,
  histogramsAt: 1,
  regions: 1,
  regionsAt: MAX_REGIONS,
  witnesses: WITNESSES,
  tolerances: WITNESSES,
  watchedAt: 1,
  corner: 2,
  span: 2,
});
