import { record } from '../../trigger/layout.js';

/** A batch: this header, then hit words (channel << 16 | ADC), then one event record each. */
export const HEADER = record('eventCount', 'eventsAt');
export const EVENT = record('id', 'firstHit', 'hitCount');

/** The conditions: this header, then one threshold per channel. */
export const CUTS = record('channels', 'countThreshold');

/** One result word per event: the hits over threshold, with this bit if the event passes. */
export const PASSED = 0x8000_0000;

/** Indices into the pipeline's histograms. */
export const HISTOGRAM = record('multiplicity', 'occupancy', 'decisions', 'unknownChannels');
