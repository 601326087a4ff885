import { statSync } from 'node:fs';
import { InputError } from '../../../common/text/errors.js';
import type { HitFormat, HitReading } from '../hit-format.js';
import { EventFile } from './event-file.js';
import { RAW_EVENT_CLASS } from './event.js';
import { FileBuilder } from './files/file-builder.js';
import { PieceReader } from './files/piece-reader.js';

const PIECE_BYTES = 2 ** 20;
/** With fewer, a thread takes longer to start than to decode them. */
const MIN_PIECES_PER_THREAD = 8;
/** EUDAQ 1 names the class of an event by four letters. Its files begin with a detector event. */
const EUDAQ_1_STARTS = ['_DET', '_RAW', '_TLU'];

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

function recognises(head: Buffer, path: string): boolean {
  // A table of text may begin with those letters too.
  if (EUDAQ_1_STARTS.includes(head.toString('latin1', 0, 4)) && head.includes(0)) {
    throw new InputError(
      path,
      `this is an EUDAQ 1 file (it begins with ${head.toString('latin1', 0, 4)}), and Beamdesk reads those of EUDAQ2`,
      "Convert it to a table of hits with EUDAQ 1's own converter, and give that as CSV, HDF5 or a flat ROOT tree",
    );
  }
  return head.length >= 4 && head.readUInt32LE(0) === RAW_EVENT_CLASS;
}

export async function readEudaqFiles(paths: string[], reading: HitReading, pieceBytes = PIECE_BYTES): Promise<void> {
  const { decoders, building, planes, damage } = reading;
  const runs = paths.map(runOf);
  const totalBytes = paths.reduce((sum, path) => sum + statSync(path).size, 0);
  const worthwhile = Math.floor(totalBytes / pieceBytes / MIN_PIECES_PER_THREAD);
  // Without a geometry, each thread would number the planes in its own way.
  const threads = planes.geometry && worthwhile > 1 ? Math.min(reading.threads, worthwhile) : 0;
  const decoding = { decoders, building, planes: planes.geometry ?? planes };
  const reader = new PieceReader(decoding, threads, pieceBytes, (error) => damage.push(error));
  const builder = new FileBuilder(reading);
  let doneBytes = 0;
  try {
    for (const run of new Set(runs)) {
      const files: EventFile[] = [];
      try {
        for (const path of paths.filter((_, index) => runs[index] === run)) files.push(new EventFile(path));
        for await (const piece of reader.read(files)) {
          builder.add(piece);
          await reading.pause((doneBytes += piece.bytes.length) / totalBytes);
        }
      } finally {
        // Also when it is cut short, so that what has been read can be counted.
        builder.endRun(paths[runs.indexOf(run)]);
        for (const file of files) file.close();
      }
    }
  } finally {
    reader.close();
    builder.finish(reader.local.decoder.decodablePlanes);
  }
}

/** EUDAQ2's native files. Those of one run are built into common events; runs follow each other. */
export const eudaqHits: HitFormat = { name: 'EUDAQ2 .raw', usesDecoders: true, recognises, read: readEudaqFiles };
