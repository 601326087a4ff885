import { closeSync, readSync } from 'node:fs';
import { InputError, messageOf } from '../../../common/text/errors.js';
import { openInput } from '../input-file.js';
import { ByteReader } from './byte-reader.js';
import { decompress } from './decompress.js';

const MAX_RECORD_BYTES = 2 ** 28;
const MAX_KEYS = 100_000;
const MAX_KEY_BYTES = 2 ** 15;
const FILE_HEADER_BYTES = 64;
const DIRECTORY_BYTES = 42;
/** Added to the version of a file that is larger than 2 GB. */
export const LARGE_FILE = 1_000_000;
const DIRECTORIES = ['TDirectory', 'TDirectoryFile'];

export const isRoot = (head: Buffer): boolean => head.toString('latin1', 0, 5) === 'root\0';

/** What stands before each record of the file. */
export interface Key {
  position: number;
  /** Of key and record together, as stored. */
  storedBytes: number;
  keyBytes: number;
  /** Of the record, once decompressed. */
  recordBytes: number;
  /** Counts the times that an object of this name was saved. */
  cycle: number;
  className: string;
  name: string;
}

export function readKey(reader: ByteReader): Key {
  const [storedBytes, version, recordBytes] = [reader.i32(), reader.i16(), reader.i32()];
  reader.skip(4);
  const [keyBytes, cycle, position] = [reader.i16(), reader.i16(), reader.position(version)];
  reader.position(version);
  const [className, name] = [reader.text(), reader.text()];
  reader.text();
  return { position, storedBytes, keyBytes, recordBytes, cycle, className, name };
}

function latestCycles(keys: Key[]): Key[] {
  return [...new Map(keys.toSorted((a, b) => a.cycle - b.cycle).map((key) => [key.name, key])).values()];
}

/** The records of a ROOT file. They are only ever read as data, and no other file is opened on their word. */
export class RootFile {
  readonly sizeBytes: number;
  private readonly descriptor: number;

  constructor(readonly path: string) {
    ({ descriptor: this.descriptor, sizeBytes: this.sizeBytes } = openInput(path));
  }

  /**
   * The latest cycle of each object, named by its path. A file that was cut or never closed has no table of contents.
   * Its records are then walked through, and `damage` says why.
   */
  contents(): { keys: Key[]; damage?: InputError } {
    let [begin, directory] = [this.sizeBytes, 0];
    try {
      const header = new ByteReader(this.read(0, FILE_HEADER_BYTES), 4);
      const version = header.i32() >= LARGE_FILE ? Infinity : 0;
      begin = header.u32();
      const end = header.position(version);
      header.position(version);
      header.skip(8);
      directory = begin + header.u32();
      if (end > this.sizeBytes) {
        throw new InputError(
          this.path,
          `the file is truncated: ${this.sizeBytes} of ${end} bytes`,
          'Copy it again in full',
        );
      }
      return { keys: this.listed(directory) };
    } catch (error) {
      return { keys: this.walked(begin), damage: this.corrupt(`the table of contents (byte ${directory})`, error) };
    }
  }

  /** The record that begins at `position`. `reader` stands where the key's common part ends. */
  async record(position: number): Promise<{ key: Key; reader: ByteReader; bytes: Buffer }> {
    const { key, reader } = this.keyAt(position);
    if (Math.max(key.recordBytes, key.storedBytes) > MAX_RECORD_BYTES) {
      const claimed = Math.max(key.recordBytes, key.storedBytes);
      const problem = `the record claims ${claimed} bytes, and the limit is ${MAX_RECORD_BYTES / 2 ** 20} MiB`;
      throw new InputError(`${this.path}, byte ${position}`, problem, 'Write the tree again with smaller baskets');
    }
    const stored = this.read(position + key.keyBytes, key.storedBytes - key.keyBytes);
    return { key, reader, bytes: stored.length < key.recordBytes ? await decompress(stored, key.recordBytes) : stored };
  }

  corrupt(place: string, error: unknown): InputError {
    if (error instanceof InputError) return error;
    const problem = `the file is corrupt or truncated (${messageOf(error)})`;
    return new InputError(`${this.path}, ${place}`, problem, 'Copy or convert it again');
  }

  close(): void {
    closeSync(this.descriptor);
  }

  private read(position: number, count: number): Buffer {
    if (position < 0 || count < 0 || position + count > this.sizeBytes) throw new Error('a record lies outside it');
    const bytes = Buffer.alloc(count);
    readSync(this.descriptor, bytes, 0, count, position);
    return bytes;
  }

  private keyAt(position: number): { key: Key; reader: ByteReader } {
    const keyBytes = this.read(position + 14, 2).readUInt16BE();
    const reader = new ByteReader(this.read(position, Math.min(keyBytes, MAX_KEY_BYTES)));
    const key = readKey(reader);
    if (key.position !== position || key.storedBytes < keyBytes || key.keyBytes !== keyBytes) {
      throw new Error('no record begins there');
    }
    return { key, reader };
  }

  private keysOf(directory: number): Key[] {
    const header = new ByteReader(this.read(directory, DIRECTORY_BYTES));
    const version = header.i16();
    header.skip(8);
    const listBytes = header.u32();
    header.skip(4);
    const [, , position] = [0, 1, 2].map(() => header.position(version));
    if (position === 0) {
      const problem = 'the file was never closed, so entries after its last AutoSave are lost';
      throw new InputError(this.path, problem, 'Let the program that writes it close it');
    }
    const list = new ByteReader(this.read(position, Math.min(listBytes, MAX_RECORD_BYTES)));
    list.at = readKey(list).keyBytes;
    const count = list.u32();
    if (count > MAX_KEYS) throw new Error(`it claims ${count} objects, and the limit is ${MAX_KEYS}`);
    return latestCycles(Array.from({ length: count }, () => readKey(list)));
  }

  private listed(top: number): Key[] {
    const keys: Key[] = [];
    const folders = new Map([[top, '']]);
    for (const [directory, prefix] of folders) {
      for (const key of this.keysOf(directory)) {
        const [name, inside] = [prefix + key.name, key.position + key.keyBytes];
        if (!DIRECTORIES.includes(key.className)) keys.push({ ...key, name });
        else if (!folders.has(inside)) folders.set(inside, `${name}/`);
      }
      if (keys.length + folders.size > MAX_KEYS) throw new Error(`it lists more than ${MAX_KEYS} objects`);
    }
    return keys;
  }

  /** Records follow each other, and a gap between two begins with its negative length. */
  private walked(begin: number): Key[] {
    const keys: Key[] = [];
    try {
      for (let position = begin; position < this.sizeBytes && keys.length < MAX_KEYS;) {
        const length = this.read(position, 4).readInt32BE();
        const key = length < 0 ? undefined : this.keyAt(position).key;
        position += Math.abs(length);
        if (key && key.className !== 'TBasket' && position <= this.sizeBytes) keys.push(key);
      }
    } catch {
      // The caller has the reason why the file is damaged, and takes what came before.
    }
    return latestCycles(keys);
  }
}
