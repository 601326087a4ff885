import { constants, fstatSync } from 'node:fs';
import { type FileHandle, open, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { InputError } from '../../../common/text/errors.js';
import { SerialQueue } from '../../runtime/serial-queue.js';
import {
  type ChunkPlace,
  chunkPrefix,
  ending,
  messageIndex,
  PACKET_CHANNEL,
  PREAMBLE,
  RECORD_CHANNEL,
} from './mcap-layout.js';
import type { PacketBlock } from './packet-block.js';
import type { RunHeader, RunRecord } from './records.js';

/** A write that syncs by itself goes on while this thread fills the next block. Only on Linux is it as safe. */
const WRITES_SYNC = process.platform === 'linux';
const NEW_FILE = constants.O_WRONLY | constants.O_CREAT | constants.O_EXCL | (WRITES_SYNC ? constants.O_DSYNC : 0);

/**
 * Appends chunks in the order of the calls. Each is synced before the next is begun, so a crash can tear only the
 * last; one that fails is cut off again, so the file stays readable.
 */
export class RawWriter {
  /** Safely on disk. */
  bytes = 0;
  private readonly chunks: ChunkPlace[] = [];
  private failure: Error | undefined;
  private readonly queue = new SerialQueue();

  /** Never overwrites. Beyond `maxFileB`, writes fail as they do on a full disk. */
  static async create(path: string, header: RunHeader, maxFileB = Infinity): Promise<RawWriter> {
    const file = await open(path, NEW_FILE).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'EEXIST') throw error;
      throw new InputError(path, 'this raw file exists already', 'Start again, which takes the next run number');
    });
    const writer = new RawWriter(file, header.startedAtMs, maxFileB);
    try {
      await writer.append([PREAMBLE]);
      await writer.writeRecord({ kind: 'header', ...header }, 0);
      await syncFolder(dirname(path));
    } catch (error) {
      await file.close();
      await rm(path, { force: true });
      throw error;
    }
    return writer;
  }

  private constructor(
    private readonly file: FileHandle,
    private readonly startedAtMs: number,
    private readonly maxFileB: number,
  ) {}

  /** The block must stay as it is until this settles. An empty one only waits for those before it. */
  writePackets(block: PacketBlock): Promise<void> {
    if (block.bytes.length === 0) return this.queue.run(() => Promise.resolve(this.refuseAfterHole()));
    return this.writeChunk(PACKET_CHANNEL, block.firstArrivalMs, block.bytes);
  }

  writeRecord(record: RunRecord, sinceStartMs: number): Promise<void> {
    return this.writeChunk(RECORD_CHANNEL, sinceStartMs, Buffer.from(JSON.stringify(record)));
  }

  /** Writing to a deleted file succeeds, and all of it is gone when the file is closed. */
  get isDeleted(): boolean {
    return this.file.fd >= 0 && fstatSync(this.file.fd).nlink === 0;
  }

  /** Writes the index. The file is closed even if that fails. */
  close(): Promise<void> {
    return this.queue.run(() => this.append([ending(this.chunks, this.bytes)]).finally(() => this.file.close()));
  }

  private writeChunk(channel: number, sinceStartMs: number, data: Uint8Array): Promise<void> {
    const timeNs = BigInt(Math.round(1000 * (this.startedAtMs + sinceStartMs))) * 1000n;
    const chunk: ChunkPlace = { offset: NaN, dataBytes: data.length, channel, timeNs };
    // The checksum is worked out now, while the chunk before is still on its way to the disk.
    const parts = [chunkPrefix(chunk, data), data, messageIndex(chunk)];
    return this.queue.run(async () => {
      if (channel === PACKET_CHANNEL) this.refuseAfterHole();
      chunk.offset = this.bytes;
      await this.append(parts).catch((error: Error) => {
        throw (this.failure = error);
      });
      this.chunks.push(chunk);
    });
  }

  /** Packets after a chunk that failed would hide the hole. Records may still find room. */
  private refuseAfterHole(): void {
    if (this.failure) throw this.failure;
  }

  private async append(parts: Uint8Array[]): Promise<void> {
    const length = parts.reduce((sum, part) => sum + part.length, 0);
    try {
      if (this.bytes + length > this.maxFileB) throw new Error(`the file has reached its limit of ${this.maxFileB} B`);
      let { bytesWritten: written } = await this.file.writev(parts, this.bytes);
      // A short write gives no reason; trying the rest does.
      while (written < length) {
        const rest = Buffer.concat(parts).subarray(written);
        written += (await this.file.write(rest, 0, rest.length, this.bytes + written)).bytesWritten;
      }
      if (!WRITES_SYNC) await this.file.datasync();
    } catch (error) {
      await this.file.truncate(this.bytes).catch(() => undefined);
      throw error;
    }
    this.bytes += length;
  }
}

/** Without this, a power cut can lose a new file's name. Windows cannot sync a folder, and does not need to. */
export async function syncFolder(path: string): Promise<void> {
  if (process.platform === 'win32') return;
  const folder = await open(path, 'r');
  await folder.sync().finally(() => folder.close());
}
