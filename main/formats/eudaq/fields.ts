/** Bytes that do not follow their format. */
export class MalformedBytes extends Error {
  constructor(
    /** From the start of the bytes that were being read. */
    readonly offset: number,
    problem: string,
    /** If they only end too early: how many there must be at least. */
    readonly neededBytes?: number,
  ) {
    super(problem);
  }
}

const utf8 = new TextDecoder();
const MAX_KNOWN_LENGTH = 32;
/** By a hash of their bytes. Descriptions and tags recur in every event, and decoding one costs as much as an event. */
const knownTexts = new Array<string>(4096).fill('');

function textOf(bytes: Uint8Array, start: number, end: number): string {
  if (end - start > MAX_KNOWN_LENGTH) return utf8.decode(bytes.subarray(start, end));
  let hash = 0;
  for (let at = start; at < end; at++) hash = (31 * hash + bytes[at]) & (knownTexts.length - 1);
  const known = knownTexts[hash];
  let isSame = known.length === end - start;
  for (let at = start; isSame && at < end; at++)
    isSame = bytes[at] < 0x80 && bytes[at] === known.charCodeAt(at - start);
  return isSame ? known : (knownTexts[hash] = utf8.decode(bytes.subarray(start, end)));
}

/** Reads EUDAQ's little-endian fields. No length is used before it has been checked against what is left. */
export class FieldReader {
  constructor(
    readonly bytes: Uint8Array,
    public offset = 0,
  ) {}

  /** Returns where the skipped bytes begin. */
  skip(length: number, what: string): number {
    const { offset } = this;
    this.require(length, what);
    this.offset += length;
    return offset;
  }

  u32(what: string): number {
    return u32At(this.bytes, this.skip(4, what));
  }

  /** The number of items that follow, each of at least `itemBytes`. */
  count(itemBytes: number, what: string): number {
    const count = this.u32(what);
    this.require(count * itemBytes, what);
    return count;
  }

  /** A view of the bytes that follow their length. */
  block(what: string): Uint8Array {
    return this.bytes.subarray(this.skip(this.u32(what), what), this.offset);
  }

  text(what: string): string {
    return textOf(this.bytes, this.skip(this.u32(what), what), this.offset);
  }

  tags(): Map<string, string> {
    const tags = new Map<string, string>();
    for (let left = this.count(8, 'the tags'); left > 0; left--) tags.set(this.text('a tag'), this.text('a tag'));
    return tags;
  }

  private require(length: number, what: string): void {
    const left = this.bytes.length - this.offset;
    if (length <= left) return;
    throw new MalformedBytes(this.offset, `${what} would take ${length} bytes`, this.offset + length);
  }
}

export const u16At = (bytes: Uint8Array, at: number): number => bytes[at] | (bytes[at + 1] << 8);
export const u32At = (bytes: Uint8Array, at: number): number => (u16At(bytes, at) | (u16At(bytes, at + 2) << 16)) >>> 0;

/** The inverse of `FieldReader`. */
export class FieldWriter {
  private readonly parts: Uint8Array[] = [];

  raw(bytes: Uint8Array): this {
    this.parts.push(bytes);
    return this;
  }

  u32(...values: number[]): this {
    const bytes = Buffer.allocUnsafe(4 * values.length);
    values.forEach((value, index) => bytes.writeUInt32LE(value >>> 0, 4 * index));
    return this.raw(bytes);
  }

  u64(value: bigint): this {
    return this.u32(Number(value & 0xffff_ffffn), Number(value >> 32n));
  }

  block(content: Uint8Array | string): this {
    const bytes = typeof content === 'string' ? Buffer.from(content) : content;
    return this.u32(bytes.length).raw(bytes);
  }

  tags(tags: Record<string, string>): this {
    const keys = Object.keys(tags).sort();
    this.u32(keys.length);
    for (const key of keys) this.block(key).block(tags[key]);
    return this;
  }

  finish(): Buffer {
    return Buffer.concat(this.parts);
  }
}
