import { record } from '../../dataplane/layout.js';

/** The conditions: this header, then one threshold per channel. */
export const CUTS = record('channels', 'countThreshold');

/** Indices into the pipeline's histograms. */
export const HISTOGRAM = record('multiplicity', 'occupancy', 'decisions', 'unknownChannels');
