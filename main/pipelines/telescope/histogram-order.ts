import { record } from '../../dataplane/layout.js';

/** Histograms of whole tracks and frames come first. */
export const HISTOGRAM = record('cutFlow', 'tracks', 'chi2', 'slopeX', 'slopeY', 'tracksPerFrame', 'inGaps');

/** Then these, for each layer in turn. */
export const LAYER_HISTOGRAM = record(
  'counters',
  'hitMap',
  'maskedHitMap',
  'clusterSize',
  'clusterCharge',
  'correlationXx',
  'correlationYy',
  'correlationXy',
  'correlationYx',
  'timeCorrelation',
  'timeResidual',
  'residualX',
  'residualY',
  'biasedResidualX',
  'biasedResidualY',
  'pullX',
  'pullY',
  'residualXVsY',
  'residualYVsX',
  'efficiencyMap',
  'probeMap',
  'inPixelEfficiency',
  'inPixelProbes',
);

/** Add a `LAYER_HISTOGRAM` to this. */
export function layerHistograms(layer: number): number {
  return HISTOGRAM.size + layer * LAYER_HISTOGRAM.size;
}
