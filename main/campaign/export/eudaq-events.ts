import { closeSync, openSync, writeFileSync } from 'node:fs';
import { InputError } from '../../../common/text/errors.js';
import { exportEudaqRun } from '../../formats/eudaq/export-run.js';
import type { StoredResult } from '../review/stored-results.js';

const EVENTS_PER_WRITE = 256;

/** A run's events as an EUDAQ2 `.raw` file. */
export function exportEvents(result: StoredResult, path: string): string[] {
  const { source } = result.request();
  if (source.kind !== 'run') throw new InputError(result.title, 'it is not of a recorded run', 'Name a run');
  const descriptor = openSync(path, 'w');
  const held: Uint8Array[] = [];
  const write = (): void => writeFileSync(descriptor, Buffer.concat(held.splice(0)));
  try {
    const notes = exportEudaqRun(source.rawPath, (event) => {
      if (held.push(Buffer.from(event)) === EVENTS_PER_WRITE) write();
    });
    write();
    return notes;
  } finally {
    closeSync(descriptor);
  }
}
