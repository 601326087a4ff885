import { closeSync, fsyncSync, ftruncateSync, openSync, writeFileSync } from 'node:fs';
import { chunkEnd, type ChunkPlace, ending, MESSAGE_INDEX_BYTES, messageIndex, PREAMBLE } from './mcap-layout.js';
import { RawFile } from './raw-file.js';
import { readRunHeader, readRunSummary, type RunSummary } from './read-run.js';

const NO_ROOM = ['ENOSPC', 'EDQUOT', 'EFBIG'];

/**
 * Closes a file that a crash left open: cuts it after its last whole chunk and writes the index. No byte of a whole
 * chunk is touched, so it may itself be interrupted and run again. A closed or damaged file is left as it is; one on
 * a full disk stays readable, with `isClosed` false. Returns null if the file ended inside its header, and so holds no
 * run. Nothing may be writing to the file.
 */
export function recoverRawFile(path: string): RunSummary | null {
  const damage: string[] = [];
  const { chunks, isClosed } = RawFile.read(path, (file) => ({
    chunks: [...file.chunks((problem) => damage.push(problem))],
    isClosed: file.isClosed,
  }));
  if (damage.length > 0) return readRunSummary(path);
  // Refuses a newer format before anything is changed.
  if (chunks.length > 0) readRunHeader(path);
  if (!isClosed) closeAfter(path, chunks);
  return chunks.length > 0 ? readRunSummary(path) : null;
}

function closeAfter(path: string, chunks: ChunkPlace[]): void {
  const last = chunks.at(-1);
  const keptB = last ? chunkEnd(last) : 0;
  const tail = last
    ? [messageIndex(last), ending(chunks, keptB + MESSAGE_INDEX_BYTES)]
    : [PREAMBLE, ending([], PREAMBLE.length)];
  const descriptor = openSync(path, 'r+');
  try {
    ftruncateSync(descriptor, keptB);
    fsyncSync(descriptor);
    writeFileSync(path, Buffer.concat(tail), { flag: 'a' });
    fsyncSync(descriptor);
  } catch (error) {
    if (!NO_ROOM.includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
    ftruncateSync(descriptor, keptB);
  } finally {
    closeSync(descriptor);
  }
}
