import { InputError } from '../../../common/text/errors.js';
import type { HitFormat, HitReading } from '../hit-format.js';
import type { DataSource } from '../sources/data-source.js';
import { loadUserDecoder } from './decoders/user-decoder.js';
import { EventDecoder } from './event-decoder.js';
import { EventFile } from './event-file.js';
import { type EudaqEvent, RAW_EVENT_CLASS } from './event.js';
import { MissingEvents } from './missing-events.js';
import { faultsOf } from './stream.js';
import { Synchroniser } from './synchroniser.js';

const EVENTS_PER_STEP = 2048;

/** Runs `read` on a file, and keeps its damage for the user instead of throwing it. */
function guarded<Result>(reading: HitReading, read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    reading.damage.push(error);
    return undefined;
  }
}

function runOf(path: string): number | undefined {
  const file = new EventFile(path);
  try {
    return file.next()?.run;
  } catch {
    // Reading it in earnest says what is wrong.
    return undefined;
  } finally {
    file.close();
  }
}

function nextOf(file: EventFile): EudaqEvent | undefined {
  const event = file.next();
  if (!event) file.checkEnd();
  return event;
}

/** Reads the files of one run side by side. Its triggers are numbered from `firstEvent`; returns how many there are. */
async function readRun(
  files: EventFile[],
  firstEvent: number,
  decoder: EventDecoder,
  reading: HitReading,
  source: DataSource,
  pause: () => Promise<void>,
): Promise<number> {
  let file = files[0];
  const placeOf = (): string => `${file.path}, event at byte ${file.eventOffset}`;
  const { building } = reading;
  const missing = new MissingEvents(decoder, building.maySkipTriggers, (plane, from, to) =>
    source.gaps.push([plane, firstEvent + from, firstEvent + to]),
  );
  const synchroniser = new Synchroniser(building, (event, triggers, stream) => {
    decoder.decode(event, placeOf);
    missing.note(triggers, stream);
    const { hits, hitCount } = decoder;
    for (const trigger of triggers) {
      for (let at = 0; at < 4 * hitCount; at += 4) {
        source.hits.add(hits[at], hits[at + 1], hits[at + 2], hits[at + 3], firstEvent + trigger);
      }
    }
  });
  const step = (): boolean => {
    for (let count = 0; count < EVENTS_PER_STEP; count++) {
      const event = nextOf(file);
      if (!event) return false;
      synchroniser.add(event);
    }
    return true;
  };
  for (let open = files; open.length > 0; await pause()) {
    file = open.reduce((a, b) => (a.offset / a.sizeBytes <= b.offset / b.sizeBytes ? a : b));
    if (!guarded(reading, step)) open = open.filter((other) => other !== file);
  }
  synchroniser.finish();
  missing.settle(synchroniser.latest + 1);
  for (const account of synchroniser.accounts()) {
    const faults = faultsOf(account, building.maySkipTriggers.includes(account.name));
    if (faults.length === 0) continue;
    reading.notes.push(`${files[0].path}: ${account.name} ${faults.join(', and ')}. Its planes lack hits there.`);
  }
  return synchroniser.latest + 1;
}

/** EUDAQ2's native files. Those of one run are built into common events; runs follow each other. */
export const eudaqHits: HitFormat = {
  name: 'EUDAQ2 .raw',
  usesDecoders: true,
  recognises: (head) => head.length >= 4 && head.readUInt32LE(0) === RAW_EVENT_CLASS,
  async read(paths, reading) {
    const userDecoders = Object.entries(reading.decoders).map(([path, source]) => loadUserDecoder(source, path));
    const decoder = new EventDecoder(reading.planes.geometry!, userDecoders);
    const source = reading.openSource(paths[0], 'triggered');
    const runs = paths.map(runOf);
    let [firstEvent, filesDone] = [0, 0];
    for (const run of new Set(runs)) {
      const files: EventFile[] = [];
      try {
        for (const path of paths.filter((_, index) => runs[index] === run)) files.push(new EventFile(path));
        const pause = (): Promise<void> =>
          reading.pause(files.reduce((done, file) => done + file.offset / file.sizeBytes, filesDone) / paths.length);
        firstEvent += await readRun(files, firstEvent, decoder, reading, source, pause);
        filesDone += files.length;
      } finally {
        for (const file of files) file.close();
      }
    }
    reading.notes.push(...decoder.notes());
  },
};
