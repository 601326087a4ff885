import { record } from '../../../dataplane/layout.js';

/** After the layers' histograms, each DUT has these. */
export const DUT_HISTOGRAM = record(
  'counters',
  'pixelEfficiency',
  'pixelProbes',
  'edgeEfficiencyX',
  'edgeProbesX',
  'edgeEfficiencyY',
  'edgeProbesY',
  'efficiencyByTracks',
  'probesByTracks',
  'efficiencyByDut',
  'probesByDut',
  'timeVsRow',
  'distantTimes',
  'trackTimeError',
);

/** Then these for the whole DUT, and for each of its regions. A sum's overflows follow it, as `add_to_sum` expects. */
export const AREA_HISTOGRAM = record(
  'clusterCharge',
  'seedCharge',
  'clusterSize',
  'inPixelEfficiency',
  'inPixelProbes',
  'inPixelSize',
  'inPixelCharge',
  'inPixelChargeOverflows',
  'inPixelTime',
  'inPixelTimeOverflows',
  'inPixelTimed',
  'residualsX',
  'residualsY',
  'timeVsCharge',
);

/**
 * `unconfirmed`: tracks that would count, but have no match on the required plane. The rest measure fake hits: frames
 * searched, hits found, and random places tried at their times, of which some would have hidden a fake hit.
 */
export const DUT_COUNTER = record('unconfirmed', 'watchedFrames', 'fakeHits', 'trials', 'hiddenTrials');

/** What is known of a DUT's cluster beside its place and time. */
export const SHAPE = record('charge', 'seedCharge', 'pixels', 'columns', 'rows');

/**
 * Follows a kept track's record, once for each DUT, with a `SHAPE` behind it; all in f32. `flags` holds the bits of
 * `CROSSING_FLAG`, and from `firstRegion` up those of the regions. `firstHit` is as in `Clusters`.
 */
export const CROSSING = record('flags', 'firstHit', 'x', 'y', 'clusterX', 'clusterY', 'timeResidual');
export const CROSSING_FLAG = record('inAcceptance', 'matched', 'timed', 'firstRegion');
export const CROSSING_WORDS = CROSSING.size + SHAPE.size;

/** Sums are of whole numbers: so many for a unit of charge, and for the time range to either side of zero. */
export const SUM_STEPS = { perCharge: 256, perTimeRange: 2 ** 15 };
/** The largest f32 that fits in a word. */
export const MAX_SUM_STEPS = 2 ** 32 - 256;

/** How far the efficiency is followed to either side of the matrix's edge. */
export const EDGE_PITCHES = { outside: 3, inside: 7 };
/** Wider clusters share the residuals of this width. */
export const MAX_WIDTH = 4;
/** Frames with more tracks share the efficiency of this number. */
export const MAX_TRACKS = 12;
