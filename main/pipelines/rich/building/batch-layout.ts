import { record, sizedRecord } from '../../../dataplane/layout.js';

export const MAX_LINKS = 4;

/** A batch: this header, a `SEGMENT` each, and then packets as they arrived, with their `INDEX_ENTRY`s. */
export const HEADER = record('eventCount', 'segmentCount');
/**
 * Consecutive events that have fragments on the same links. For each link, `entries` says where the index entry of the
 * first event lies, or is 0. The hits stay in their packets, and the lanes of an event's workgroup gather them.
 */
export const SEGMENT = sizedRecord({ firstEvent: 1, entries: MAX_LINKS });
