import { crc32 } from 'node:zlib';
import { type Channel, McapRecordBuilder, Opcode } from '@mcap/core';

export const PACKET_CHANNEL = 1;
export const RECORD_CHANNEL = 2;

const CHANNELS: Channel[] = [
  { id: PACKET_CHANNEL, schemaId: 0, topic: 'packets', messageEncoding: 'beamdesk-packets', metadata: new Map() },
  { id: RECORD_CHANNEL, schemaId: 0, topic: 'run', messageEncoding: 'json', metadata: new Map() },
];

/** Byte offsets in an uncompressed chunk that holds one message. */
export const CHUNK = {
  length: 1,
  size: 25,
  crc: 33,
  recordsLength: 41,
  message: 49,
  channel: 58,
  timeNs: 64,
  data: 80,
};
/** Opcode and length. */
export const RECORD_PREFIX_BYTES = 9;
export const MESSAGE_INDEX_BYTES = 31;
/** The footer and the closing magic. */
export const FOOTER_BYTES = 37;

export interface ChunkPlace {
  offset: number;
  dataBytes: number;
  channel: number;
  timeNs: bigint;
}

export const chunkEnd = ({ offset, dataBytes }: ChunkPlace): number => offset + CHUNK.data + dataBytes;

function built(write: (builder: McapRecordBuilder) => void): Buffer {
  const builder = new McapRecordBuilder();
  write(builder);
  return Buffer.from(builder.buffer);
}

/** Every raw file starts with these bytes. */
export const PREAMBLE = built((builder) => {
  builder.writeMagic();
  builder.writeHeader({ profile: 'beamdesk', library: 'beamdesk' });
  for (const channel of CHANNELS) builder.writeChannel(channel);
});

export const DATA_END = built((builder) => builder.writeDataEnd({ dataSectionCrc: 0 }));

/** What goes before a message's data. It is built empty and its lengths are patched, which saves copying the data twice. */
export function chunkPrefix({ channel, timeNs }: ChunkPlace, data: Uint8Array): Buffer {
  const records = built((builder) =>
    builder.writeMessage({ channelId: channel, sequence: 0, logTime: timeNs, publishTime: timeNs, data: Buffer.of() }),
  );
  const size = BigInt(records.length + data.length);
  records.writeBigUInt64LE(size - BigInt(RECORD_PREFIX_BYTES), 1);
  const prefix = built((builder) =>
    builder.writeChunk({
      messageStartTime: timeNs,
      messageEndTime: timeNs,
      uncompressedSize: size,
      uncompressedCrc: crc32(data, crc32(records)),
      compression: '',
      records,
    }),
  );
  prefix.writeBigUInt64LE(size + BigInt(CHUNK.message - RECORD_PREFIX_BYTES), CHUNK.length);
  prefix.writeBigUInt64LE(size, CHUNK.recordsLength);
  return prefix;
}

export function messageIndex({ channel, timeNs }: ChunkPlace): Buffer {
  return built((builder) => builder.writeMessageIndex({ channelId: channel, records: [[timeNs, 0n]] }));
}

/** What closes a file whose data end at `offset`: summary, index and footer. */
export function ending(chunks: readonly ChunkPlace[], offset: number): Buffer {
  const summaryStart = offset + DATA_END.length;
  const summary = built((builder) => {
    const position = (): bigint => BigInt(summaryStart + builder.length);
    const group = (groupOpcode: Opcode, write: () => void): Parameters<typeof builder.writeSummaryOffset>[0] => {
      const groupStart = position();
      write();
      return { groupOpcode, groupStart, groupLength: position() - groupStart };
    };
    const groups = [
      group(Opcode.CHANNEL, () => CHANNELS.forEach((channel) => builder.writeChannel(channel))),
      group(Opcode.STATISTICS, () => writeStatistics(builder, chunks)),
      group(Opcode.CHUNK_INDEX, () => chunks.forEach((chunk) => writeChunkIndex(builder, chunk))),
    ];
    const summaryOffsetStart = position();
    for (const summaryOffset of groups) builder.writeSummaryOffset(summaryOffset);
    builder.writeFooter({ summaryStart: BigInt(summaryStart), summaryOffsetStart, summaryCrc: 0 });
  });
  summary.writeUInt32LE(crc32(summary.subarray(0, -4)), summary.length - 4);
  return Buffer.concat([DATA_END, summary, built((builder) => builder.writeMagic())]);
}

function writeStatistics(builder: McapRecordBuilder, chunks: readonly ChunkPlace[]): void {
  const timesNs = BigUint64Array.from(chunks, ({ timeNs }) => timeNs).sort();
  builder.writeStatistics({
    messageCount: BigInt(chunks.length),
    schemaCount: 0,
    channelCount: CHANNELS.length,
    attachmentCount: 0,
    metadataCount: 0,
    chunkCount: chunks.length,
    messageStartTime: timesNs.at(0) ?? 0n,
    messageEndTime: timesNs.at(-1) ?? 0n,
    channelMessageCounts: new Map(
      CHANNELS.map(({ id }) => [id, BigInt(chunks.filter(({ channel }) => channel === id).length)]),
    ),
  });
}

function writeChunkIndex(builder: McapRecordBuilder, chunk: ChunkPlace): void {
  const size = BigInt(CHUNK.data - CHUNK.message + chunk.dataBytes);
  builder.writeChunkIndex({
    messageStartTime: chunk.timeNs,
    messageEndTime: chunk.timeNs,
    chunkStartOffset: BigInt(chunk.offset),
    chunkLength: BigInt(chunkEnd(chunk) - chunk.offset),
    messageIndexOffsets: new Map([[chunk.channel, BigInt(chunkEnd(chunk))]]),
    messageIndexLength: BigInt(MESSAGE_INDEX_BYTES),
    compression: '',
    compressedSize: size,
    uncompressedSize: size,
  });
}
