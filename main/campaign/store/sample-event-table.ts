import { type DisplayedEvent, MAX_SAMPLE_EVENTS } from '../../../common/runs/event-display.js';
import type { Statement } from './changes.js';
import type { Connection } from './connection.js';

/** Of one run or analysis, as JSON. A busy VELO event takes about a tenth of it. */
export const MAX_SAMPLE_EVENTS_B = 2 ** 20;

/** `source` is `run/N` or `analysis/N`. An event for which there is no room is left out whole. */
export function sampleEventInserts(source: string, events: readonly DisplayedEvent[]): Statement[] {
  const inserts: Statement[] = [];
  let roomB = MAX_SAMPLE_EVENTS_B;
  for (const event of events.slice(0, MAX_SAMPLE_EVENTS)) {
    const json = JSON.stringify(event);
    const sizeB = Buffer.byteLength(json);
    if (sizeB > roomB) continue;
    roomB -= sizeB;
    inserts.push(['INSERT INTO sample_events VALUES (?, ?, ?)', source, inserts.length, json]);
  }
  return inserts;
}

/** Oldest first. */
export function storedSampleEvents(database: Connection, source: string): DisplayedEvent[] {
  return database
    .prepare<[string], string>('SELECT event_json FROM sample_events WHERE source = ? ORDER BY position')
    .pluck()
    .all(source)
    .map((json) => JSON.parse(json) as DisplayedEvent);
}
