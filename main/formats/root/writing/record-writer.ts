import { closeSync, openSync, writeSync } from 'node:fs';
import { deflateSync } from 'node:zlib';
import { ByteWriter } from './byte-writer.js';

/** ROOT's number for zlib at level 1, which is the quickest. */
export const COMPRESSION = 101;
/** The bytes before the first record, which the file's header has. */
export const FIRST_RECORD = 100;
/** With positions of 64 bits, so that a file may grow beyond 2 GB. */
const KEY_VERSION = 1004;
/** A block's lengths have three bytes. */
const BLOCK_BYTES = 2 ** 23;

export interface KeyFields {
  className: string;
  name: string;
  title: string;
  /** The position of its directory. */
  directory: number;
  /** What a basket adds to its key. */
  suffix?: Uint8Array;
}

export interface WrittenKey {
  position: number;
  /** Of key and record together. */
  storedBytes: number;
  bytes: Buffer;
}

/** In local time, as ROOT packs it into 32 bits. */
function packedDate(date: Date): number {
  const day = ((date.getFullYear() - 1995) << 9) | ((date.getMonth() + 1) << 5) | date.getDate();
  return ((day << 17) | (date.getHours() << 12) | (date.getMinutes() << 6) | date.getSeconds()) >>> 0;
}

function keyNames({ className, name, title, suffix = new Uint8Array() }: KeyFields): Buffer {
  return new ByteWriter().text(className).text(name).text(title).raw(suffix).bytes;
}

export const keyBytesOf = (key: KeyFields): number => 34 + keyNames(key).length;

/** A reader takes a record for compressed only if it is shorter for it. */
export function compressed(record: Buffer): Buffer {
  const parts: Buffer[] = [];
  for (let at = 0; at < record.length; at += BLOCK_BYTES) {
    const block = record.subarray(at, at + BLOCK_BYTES);
    const [header, packed] = [Buffer.from('ZL\x08      ', 'latin1'), deflateSync(block, { level: 1 })];
    header.writeUIntLE(packed.length, 3, 3);
    header.writeUIntLE(block.length, 6, 3);
    parts.push(header, packed);
  }
  const stored = Buffer.concat(parts);
  return stored.length < record.length ? stored : record;
}

/** Appends records to a ROOT file, each after its key. */
export class RecordWriter {
  end = FIRST_RECORD;
  readonly date = packedDate(new Date());
  private readonly descriptor: number;

  constructor(path: string) {
    this.descriptor = openSync(path, 'w');
  }

  append(key: KeyFields, record: Buffer, stored = record): WrittenKey {
    const [position, keyBytes] = [this.end, keyBytesOf(key)];
    const storedBytes = keyBytes + stored.length;
    const cycle = 1;
    const { bytes } = new ByteWriter()
      .integer(4, storedBytes)
      .integer(2, KEY_VERSION)
      .integer(4, record.length, this.date)
      .integer(2, keyBytes, cycle)
      .integer(8, position, key.directory)
      .raw(keyNames(key));
    this.writeAt(position, Buffer.concat([bytes, stored]));
    this.end += storedBytes;
    return { position, storedBytes, bytes };
  }

  writeAt(position: number, bytes: Buffer): void {
    // A disk that fills up takes a part of the bytes first, and only then fails.
    for (let at = 0; at < bytes.length;) at += writeSync(this.descriptor, bytes, at, bytes.length - at, position + at);
  }

  close(): void {
    closeSync(this.descriptor);
  }
}
