import { record } from '../../dataplane/layout.js';

/** A batch: this header, the packets as they came, then from `eventsAt` a word for each event that says where it starts. */
export const HEADER = record('eventCount', 'eventsAt');
/** An event: this record, then its hit words (channel << 16 | value). */
export const EVENT = record('id', 'hitCount');

/** Set in an event's result word if it passes. */
export const PASSED = 0x8000_0000;
