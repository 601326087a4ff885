import { HAS_LENGTH, LONG_TEXT } from '../byte-reader.js';

/** Writes ROOT's big-endian values one after another. */
export class ByteWriter {
  at = 0;
  private buffer = Buffer.alloc(256);

  get bytes(): Buffer {
    return this.buffer.subarray(0, this.at);
  }

  /** Of up to 8 bytes, signed or not. */
  integer(sizeBytes: number, ...values: number[]): this {
    for (const value of values) {
      const at = this.reserve(sizeBytes);
      if (sizeBytes === 8) this.buffer.writeBigInt64BE(BigInt(value), at);
      else this.buffer.writeUIntBE(value < 0 ? value + 2 ** (8 * sizeBytes) : value, at, sizeBytes);
    }
    return this;
  }

  real(sizeBytes: number, value: number): this {
    const at = this.reserve(sizeBytes);
    if (sizeBytes === 8) this.buffer.writeDoubleBE(value, at);
    else this.buffer.writeFloatBE(value, at);
    return this;
  }

  raw(bytes: Uint8Array): this {
    const at = this.reserve(bytes.length);
    this.buffer.set(bytes, at);
    return this;
  }

  text(text: string): this {
    const bytes = Buffer.from(text);
    this.integer(1, Math.min(bytes.length, LONG_TEXT));
    if (bytes.length >= LONG_TEXT) this.integer(4, bytes.length);
    return this.raw(bytes);
  }

  /** Puts the length of what `write` writes before it. */
  withLength(write: () => void): void {
    const start = this.reserve(4);
    write();
    this.buffer.writeUInt32BE(HAS_LENGTH + this.at - start - 4, start);
  }

  private reserve(count: number): number {
    const { at } = this;
    this.at += count;
    if (this.at > this.buffer.length) this.buffer = Buffer.concat([this.buffer], 2 * this.at);
    return at;
  }
}

/** A copy, in ROOT's byte order. */
export function bigEndian({ buffer, byteOffset, byteLength, BYTES_PER_ELEMENT }: NodeJS.TypedArray): Buffer {
  const bytes = Buffer.from(new Uint8Array(buffer, byteOffset, byteLength));
  if (BYTES_PER_ELEMENT === 8) return bytes.swap64();
  if (BYTES_PER_ELEMENT === 4) return bytes.swap32();
  return BYTES_PER_ELEMENT === 2 ? bytes.swap16() : bytes;
}
