import { inflateSync } from 'node:zlib';
import type { XXHashAPI } from 'xxhash-wasm';

const BLOCK_HEADER_BYTES = 9;
const CHECKSUM_BYTES = 8;

let hashes: Promise<XXHashAPI> | undefined;

async function fromLz4(block: Buffer, size: number): Promise<Uint8Array> {
  const hash = await (hashes ??= import('xxhash-wasm').then(({ default: load }) => load()));
  const packed = block.subarray(CHECKSUM_BYTES);
  if (hash.h64Raw(packed) !== block.readBigUInt64BE()) throw new Error('wrong checksum');
  const { default: lz4 } = await import('lz4js');
  const bytes = new Uint8Array(size);
  if (lz4.decompressBlock(packed, bytes, 0, packed.length, 0) !== size) throw new Error('wrong length');
  return bytes;
}

async function fromZstd(block: Buffer, size: number): Promise<Uint8Array> {
  const { default: zstd } = await import('@foxglove/wasm-zstd');
  await zstd.isLoaded;
  return zstd.decompress(block, size);
}

async function fromLzma(block: Buffer, size: number): Promise<Uint8Array> {
  const { default: xz } = await import('xz-decompress');
  const parts: Uint8Array[] = [];
  let length = 0;
  for await (const part of new xz.XzReadableStream(new Blob([new Uint8Array(block)]).stream())) {
    parts.push(part);
    if ((length += part.length) > size) break;
  }
  return Buffer.concat(parts);
}

/** By the two letters with which a block begins. Each library is loaded when a file first needs it. */
const METHODS: Record<string, (block: Buffer, size: number) => Uint8Array | Promise<Uint8Array>> = {
  ZL: (block, size) => inflateSync(block, { maxOutputLength: size }),
  L4: fromLz4,
  ZS: fromZstd,
  XZ: fromLzma,
};

/** The `size` bytes of a record, which ROOT compresses in blocks of up to 16 MiB. */
export async function decompress(stored: Buffer, size: number): Promise<Buffer> {
  const bytes = Buffer.allocUnsafe(size);
  for (let at = 0, filled = 0; filled < size;) {
    const letters = stored.toString('latin1', at, at + 2);
    if (!Object.hasOwn(METHODS, letters)) throw new Error('unknown compression');
    const [blockBytes, partBytes] = [stored.readUIntLE(at + 3, 3), stored.readUIntLE(at + 6, 3)];
    if (partBytes === 0 || filled + partBytes > size) throw new Error('wrong length');
    at += BLOCK_HEADER_BYTES;
    const part = await METHODS[letters](stored.subarray(at, (at += blockBytes)), partBytes);
    if (part.length !== partBytes) throw new Error('wrong length');
    bytes.set(part, filled);
    filled += partBytes;
  }
  return bytes;
}
