import { record } from '../../trigger/layout.js';

/** A batch: this header, then hit words (channel << 16 | value), then one event record each. */
export const HEADER = record('eventCount', 'eventsAt');
export const EVENT = record('id', 'firstHit', 'hitCount');

/** Set in an event's result word if it passes. */
export const PASSED = 0x8000_0000;
