import { ByteReader } from './byte-reader.js';
import { readKey, type RootFile } from './root-file.js';

/** Some entries of one branch. */
export interface Basket {
  entryCount: number;
  data: Buffer;
  /** Where each entry begins in `data`, if they differ in length. */
  starts: Int32Array | undefined;
}

function readHeader(reader: ByteReader, keyBytes: number): { entryCount: number; dataBytes: number; flag: number } {
  reader.skip(6);
  if (reader.i32() < 0) throw new Error("it uses ROOT's experimental I/O features");
  return { entryCount: reader.u32(), dataBytes: reader.i32() - keyBytes, flag: reader.u8() };
}

/** The file counts them from the beginning of the basket's key. */
function readStarts(reader: ByteReader, entryCount: number, keyBytes: number): Int32Array {
  const count = reader.u32();
  const first = reader.skip(4 * count);
  if (count < entryCount) throw new Error('a basket lacks entries');
  return new Int32Array(entryCount).map((_, entry) => reader.bytes.readInt32BE(first + 4 * entry) - keyBytes);
}

export async function readBasket(file: RootFile, position: number): Promise<Basket> {
  const { key, reader, bytes } = await file.record(position);
  const { entryCount, dataBytes } = readHeader(reader, key.keyBytes);
  const rest = new ByteReader(bytes);
  const data = bytes.subarray(rest.skip(dataBytes), dataBytes);
  return {
    entryCount,
    data,
    starts: dataBytes < bytes.length ? readStarts(rest, entryCount, key.keyBytes) : undefined,
  };
}

/** A branch's last basket may lie inside the tree's own record, as after an AutoSave. */
export function readEmbeddedBasket(reader: ByteReader): Basket {
  const { keyBytes } = readKey(reader);
  const { entryCount, dataBytes, flag } = readHeader(reader, keyBytes);
  if (entryCount === 0 || (flag !== 11 && flag !== 12))
    return { entryCount: 0, data: Buffer.alloc(0), starts: undefined };
  const starts = flag === 11 ? readStarts(reader, entryCount, keyBytes) : undefined;
  reader.skip(keyBytes);
  return { entryCount, data: reader.bytes.subarray(reader.skip(dataBytes), reader.at), starts };
}
