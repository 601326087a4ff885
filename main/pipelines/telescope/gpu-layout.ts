import { record, sizedRecord } from '../../dataplane/layout.js';

/**
 * The GPU's working memory, all of it indexed by hit or frame so that no frame can overflow: per hit, its rank, its link
 * and a cluster; per hit and search, a score; per frame, the layers' bounds.
 */
export const CLUSTER = record('x', 'y', 'time');

export function scratchWords(layerCount: number, frameCount: number, hitCount: number): number {
  return hitCount * (2 + CLUSTER.size + layerCount + 1) + frameCount * 2 * layerCount;
}

/** The conditions start with these, then come a `LAYER` each, a `SEARCH` each, the fit tables and the pixel maps. */
export const CUT = record(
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
});

export const SEARCH = record('layerSet', 'maxMissing');
