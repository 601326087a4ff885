import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { MCAP_MAGIC, Opcode } from '@mcap/core';
import { InputError, messageOf } from '../../../common/text/errors.js';
import {
  CHUNK,
  chunkEnd,
  type ChunkPlace,
  DATA_END,
  FOOTER_BYTES,
  MESSAGE_INDEX_BYTES,
  messageIndex,
  PREAMBLE,
  RECORD_PREFIX_BYTES,
} from './mcap-layout.js';

/** No chunk is this large, so a crash cannot leave this much after the last whole one. */
const MAX_TORN_BYTES = 2 ** 25;
const SEARCH_BYTES = 2 ** 20;

/** Is told what was passed over. Where none is given, damage throws. */
export type OnDamage = (problem: string) => void;

/** The chunks of a raw file. It needs no index, so it also reads a file that was cut short or is still growing. */
export class RawFile {
  readonly sizeB: number;
  /** It ends in a summary and an index. */
  readonly isClosed: boolean;
  private readonly descriptor: number;

  static read<Result>(path: string, use: (file: RawFile) => Result): Result {
    const file = new RawFile(path);
    try {
      return use(file);
    } finally {
      file.close();
    }
  }

  constructor(readonly path: string) {
    try {
      this.descriptor = openSync(path, 'r');
    } catch (error) {
      throw new InputError(path, `it cannot be opened (${messageOf(error)})`, 'Check the path of the raw file');
    }
    const stats = fstatSync(this.descriptor);
    this.sizeB = stats.size;
    const start = stats.isFile() ? this.bytesAt(0, PREAMBLE.length) : undefined;
    if (!start?.equals(PREAMBLE.subarray(0, start.length))) {
      this.close();
      throw new InputError(path, 'this is not a Beamdesk raw file', "Give a run's .mcap file");
    }
    const footer = this.bytesAt(Math.max(0, this.sizeB - FOOTER_BYTES), FOOTER_BYTES);
    this.isClosed = footer[0] === Number(Opcode.FOOTER) && footer.subarray(-8).equals(Buffer.from(MCAP_MAGIC));
  }

  /** The whole chunks, in order. A torn one at the end is left out. */
  *chunks(onDamage?: OnDamage): Generator<ChunkPlace> {
    for (let offset = PREAMBLE.length; ;) {
      const prefix = this.bytesAt(offset, CHUNK.data);
      if (prefix.subarray(0, DATA_END.length).equals(DATA_END)) return;
      let chunk = placeOf(prefix, offset);
      if (!chunk || !this.isWhole(chunk)) {
        chunk = this.nextIntactChunk(offset);
        // A crash tears only the last chunk. With a good one further on, this is damage, and recovery must not cut there.
        if (!chunk && !this.isClosed && this.sizeB - offset < MAX_TORN_BYTES) return;
        this.reportDamage(offset, chunk?.offset ?? this.sizeB, onDamage);
        if (!chunk) return;
      }
      offset = chunkEnd(chunk) + MESSAGE_INDEX_BYTES;
      yield chunk;
    }
  }

  /** A chunk's message, in memory of its own; undefined if it fails its checksum. */
  data(chunk: ChunkPlace, onDamage?: OnDamage): Buffer | undefined {
    const data = this.checkedData(chunk);
    if (!data) this.reportDamage(chunk.offset, chunkEnd(chunk) + MESSAGE_INDEX_BYTES, onDamage);
    return data;
  }

  close(): void {
    closeSync(this.descriptor);
  }

  /** Spares reading the data where the index behind it confirms the place, and the writer has gone on from there. */
  private isWhole(chunk: ChunkPlace): boolean {
    const isFollowed = chunkEnd(chunk) + MESSAGE_INDEX_BYTES < this.sizeB;
    if (isFollowed && this.bytesAt(chunkEnd(chunk), MESSAGE_INDEX_BYTES).equals(messageIndex(chunk))) return true;
    return this.checkedData(chunk) !== undefined;
  }

  private nextIntactChunk(afterOffset: number): ChunkPlace | undefined {
    for (let start = afterOffset + 1; start < this.sizeB; start += SEARCH_BYTES) {
      const bytes = this.bytesAt(start, SEARCH_BYTES + CHUNK.data);
      for (let at = bytes.indexOf(Opcode.CHUNK); at >= 0; at = bytes.indexOf(Opcode.CHUNK, at + 1)) {
        const chunk = placeOf(bytes.subarray(at, at + CHUNK.data), start + at);
        if (chunk && this.checkedData(chunk)) return chunk;
      }
    }
    return undefined;
  }

  private checkedData({ offset, dataBytes }: ChunkPlace): Buffer | undefined {
    if (offset + CHUNK.data + dataBytes > this.sizeB) return undefined;
    const bytes = this.bytesAt(offset, CHUNK.data + dataBytes);
    const isIntact = crc32(bytes.subarray(CHUNK.message)) === bytes.readUInt32LE(CHUNK.crc);
    return isIntact ? bytes.subarray(CHUNK.data) : undefined;
  }

  private bytesAt(offset: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafeSlow(Math.max(0, Math.min(length, this.sizeB - offset)));
    return bytes.subarray(0, bytes.length && readSync(this.descriptor, bytes, 0, bytes.length, offset));
  }

  private reportDamage(offset: number, end: number, onDamage: OnDamage | undefined): void {
    if (onDamage) return onDamage(`The raw file is damaged: ${end - offset} bytes from byte ${offset} on are left out`);
    throw new InputError(`${this.path}, byte ${offset}`, 'the file is damaged here', 'Restore it from a copy');
  }
}

function placeOf(prefix: Buffer, offset: number): ChunkPlace | undefined {
  if (prefix.length < CHUNK.data || prefix[0] !== Number(Opcode.CHUNK)) return undefined;
  const length = RECORD_PREFIX_BYTES + Number(prefix.readBigUInt64LE(CHUNK.length));
  if (length < CHUNK.data || length !== CHUNK.message + Number(prefix.readBigUInt64LE(CHUNK.size))) return undefined;
  const channel = prefix.readUInt16LE(CHUNK.channel);
  return { offset, dataBytes: length - CHUNK.data, channel, timeNs: prefix.readBigUInt64LE(CHUNK.timeNs) };
}
