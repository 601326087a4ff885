/** Set in the word before an object that gives its length. */
export const HAS_LENGTH = 0x4000_0000;
export const LONG_TEXT = 255;

/** Reads ROOT's big-endian values one after another. It throws at the end of its bytes. */
export class ByteReader {
  constructor(
    readonly bytes: Buffer,
    public at = 0,
  ) {}

  /** Moves on, and returns where it was. */
  skip(count: number): number {
    const { at } = this;
    if (!(count >= 0 && at + count <= this.bytes.length)) throw new Error('a record ends too early');
    this.at += count;
    return at;
  }

  u8(): number {
    return this.bytes[this.skip(1)];
  }

  i16(): number {
    return this.bytes.readInt16BE(this.skip(2));
  }

  i32(): number {
    return this.bytes.readInt32BE(this.skip(4));
  }

  u32(): number {
    return this.bytes.readUInt32BE(this.skip(4));
  }

  i64(): number {
    return this.i32() * 2 ** 32 + this.u32();
  }

  f64(): number {
    return this.bytes.readDoubleBE(this.skip(8));
  }

  /** A position in the file. Records of a version above 1000 have room for files beyond 2 GB. */
  position(version: number): number {
    return version > 1000 ? this.i64() : this.u32();
  }

  text(): string {
    const short = this.u8();
    return this.bytes.toString('utf8', this.skip(short === LONG_TEXT ? this.i32() : short), this.at);
  }

  /** Reads as much of an object as `read` wants, and moves to its end. */
  object<T>(read: (version: number) => T): T {
    const length = this.u32() - HAS_LENGTH;
    if (length < 2) throw new Error('an object has no length');
    const end = this.at + length;
    const value = read(this.i16());
    this.skip(end - this.at);
    return value;
  }

  skipObject(): void {
    this.object(() => undefined);
  }
}
