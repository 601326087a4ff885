import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { McapIndexedReader, McapStreamReader } from '@mcap/core';
import { expect, test } from 'vitest';
import { InputError } from '../../../common/text/errors.js';
import { compiledPath } from '../../runtime/paths.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { PacketBlock } from './packet-block.js';
import { RawWriter } from './raw-writer.js';
import { readPackets, readRunSummary } from './read-run.js';
import { recoverRawFile } from './recover.js';

const STARTED_AT_MS = 1_700_000_000_000;
const header = { formatVersion: 1, run: 7, startedAtMs: STARTED_AT_MS, links: [], setup: { name: 'µ "x"' } };
const event = { kind: 'link-lost', device: 'hv', atMs: STARTED_AT_MS + 15 };
const end = { endedAtMs: STARTED_AT_MS + 40, status: 'complete', reason: 'time', problems: [], final: null };
const BLOCKS = [[0, 1, 9], [8], [23, 5]].map((lengths, at) =>
  lengths.map((length) => ({
    bytes: Array.from({ length }, (_, byte) => (31 * byte + length) % 256),
    link: length,
    arrivalMs: 10 * (at + 1) + length / 64,
  })),
);
/** Every byte in the long suite. */
const STRIDE = process.env.BEAMDESK_LONG ? 1 : 7;

const block = new PacketBlock();
function blockOf(packets) {
  block.clear();
  for (const { bytes, link, arrivalMs } of packets) block.add(Uint8Array.from(bytes), link, arrivalMs);
  return block;
}

const packetsAt = (path) => Array.from(readPackets(path), (packet) => ({ ...packet, bytes: [...packet.bytes] }));

/** `syncedB`: the file's size after the header and after each block. */
async function writeRun(changes = {}) {
  const path = join(scratchFolder(), 'run.mcap');
  const writer = await RawWriter.create(path, { ...header, ...changes });
  const syncedB = [writer.bytes];
  for (const packets of BLOCKS) {
    await writer.writePackets(blockOf(packets));
    syncedB.push(writer.bytes);
    if (packets === BLOCKS[0]) await writer.writeRecord({ kind: 'event', event }, 15);
  }
  await writer.writeRecord({ kind: 'end', ...end }, 40);
  const dataEndB = writer.bytes;
  await writer.close();
  return { path, syncedB, dataEndB, bytes: readFileSync(path) };
}

/** By the MCAP library's two readers, which check every checksum and must agree. */
async function messagesIn(bytes) {
  const stream = new McapStreamReader({ validateCrcs: true });
  stream.append(bytes);
  const streamed = [];
  for (let record; (record = stream.nextRecord());) if (record.type === 'Message') streamed.push(record.logTime);
  expect(stream.done()).toBe(true);
  const read = async (offset, size) => bytes.subarray(Number(offset), Number(offset + size));
  const reader = await McapIndexedReader.Initialize({ readable: { size: async () => BigInt(bytes.length), read } });
  const messages = [];
  for await (const { channelId, logTime, data } of reader.readMessages({ validateCrcs: true })) {
    messages.push({ topic: reader.channelsById.get(channelId).topic, logTime, data: Buffer.from(data) });
  }
  expect(messages.map(({ logTime }) => logTime)).toEqual(streamed);
  expect(reader.statistics.messageCount).toBe(BigInt(messages.length));
  return messages;
}

function attempt(read) {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError) return 'refused';
    throw error;
  }
}

test('packets, header, events and the end come back as written', async () => {
  const { path, bytes } = await writeRun();
  expect(packetsAt(path)).toEqual(BLOCKS.flat());
  expect(readRunSummary(path)).toMatchObject({ ...header, ...end, events: [event], isClosed: true });
  expect(recoverRawFile(path).sizeB).toBe(bytes.length);
  expect(readFileSync(path).equals(bytes)).toBe(true);
});

test('the MCAP library reads the file, and finds the documented layout', async () => {
  const messages = await messagesIn((await writeRun()).bytes);
  expect(messages.map(({ topic }) => topic)).toEqual(['run', 'packets', 'run', 'packets', 'packets', 'run']);
  expect(JSON.parse(messages[0].data)).toEqual({ kind: 'header', ...header });
  expect(messages[3].logTime).toBe(1_700_000_000_020_125_000n);
  expect(messages[3].data.toString('hex')).toBe('08000000' + '08000000' + '0000000000203440' + '0827466584a3c2e1');
});

test('cut at any byte, a file gives its whole chunks, and recovery makes valid MCAP of them', async () => {
  const { path, bytes, syncedB } = await writeRun();
  // A chunk is whole without the 31 bytes of index behind it.
  const wholeB = syncedB.map((sizeB) => sizeB - 31);
  for (let sizeB = 0; sizeB < bytes.length; sizeB++) {
    writeFileSync(path, bytes.subarray(0, sizeB));
    const chunks = wholeB.filter((endB) => endB <= sizeB).length;
    const expected = chunks === 0 ? 'refused' : BLOCKS.slice(0, chunks - 1).flat();
    expect(
      attempt(() => packetsAt(path)),
      `${sizeB} B`,
    ).toEqual(expected);
    if (sizeB % (4 * STRIDE - 3) !== 0 && !wholeB.includes(sizeB)) continue;
    const summary = recoverRawFile(path);
    expect(summary?.isClosed, `${sizeB} B`).toBe(chunks === 0 ? undefined : true);
    if (chunks === 0) continue;
    if (chunks < wholeB.length) expect(summary.status).toBe('interrupted');
    expect(packetsAt(path)).toEqual(expected);
    expect((await messagesIn(readFileSync(path))).filter(({ topic }) => topic === 'packets').length).toBe(chunks - 1);
  }
});

test('a last chunk of the right length whose data never reached the disk is cut off', async () => {
  const { path, bytes, syncedB } = await writeRun();
  writeFileSync(path, bytes.subarray(0, syncedB[3]).fill(0, syncedB[2] + 90, syncedB[3] - 31));
  expect(recoverRawFile(path)).toMatchObject({ status: 'interrupted', endedAtMs: STARTED_AT_MS + 20 });
  expect(packetsAt(path)).toEqual(BLOCKS.slice(0, 2).flat());
});

test('a changed byte anywhere is refused, reported or harmless, never wrong data', async () => {
  const { path, bytes } = await writeRun();
  const truth = [packetsAt(path), readRunSummary(path)];
  let refusals = 0;
  for (let at = 0; at < bytes.length - 37; at++) {
    // 3 turns either channel into the other.
    writeFileSync(path, bytes.with(at, bytes[at] ^ (at % STRIDE === 0 && bytes[at] > 2 ? 0x80 : 3)));
    [packetsAt, readRunSummary].forEach((read, index) => {
      const found = attempt(() => read(path));
      if (found === 'refused' || /damaged/.test(found.problems)) refusals++;
      else expect(found, `byte ${at}`).toEqual(truth[index]);
    });
  }
  expect(refusals).toBeGreaterThan(bytes.length / 2);
});

test('whichever byte of a chunk is damaged, the other chunks are read and the damage is named', async () => {
  const { path, bytes, syncedB } = await writeRun();
  for (let at = syncedB[0]; at < syncedB[1]; at++) {
    writeFileSync(path, bytes.with(at, bytes[at] ^ 0x80));
    const damage = [];
    const links = Array.from(
      readPackets(path, undefined, (problem) => damage.push(problem)),
      ({ link }) => link,
    );
    expect(links, `byte ${at}`).toEqual(
      BLOCKS.slice(damage.length)
        .flat()
        .map(({ link }) => link),
    );
    if (at === syncedB[0] || at === syncedB[0] + 90) {
      expect(damage).toEqual([expect.stringContaining(`${syncedB[1] - syncedB[0]} bytes from byte ${syncedB[0]} on`)]);
    }
    expect(readRunSummary(path)).toMatchObject({ events: [event], reason: 'time' });
  }
});

test('recovery never cuts off good chunks that lie behind damage', async () => {
  const { path, bytes, syncedB, dataEndB } = await writeRun();
  for (const at of [0, 1, 5, 25].map((field) => syncedB[0] + field)) {
    const damaged = Buffer.from(bytes.subarray(0, dataEndB).with(at, 0xee));
    writeFileSync(path, damaged);
    expect(recoverRawFile(path).problems).toEqual([expect.stringContaining(`byte ${syncedB[0]}`)]);
    expect(readFileSync(path).equals(damaged)).toBe(true);
  }
});

test('a file that exists, is foreign or is of a newer format is refused and left alone', async () => {
  const { path, bytes, dataEndB } = await writeRun({ formatVersion: 2 });
  await expect(RawWriter.create(path, header)).rejects.toThrow('exists already');
  expect(readFileSync(path).equals(bytes)).toBe(true);
  for (const [content, message] of [
    [bytes.subarray(0, dataEndB - 5), 'newer Beamdesk'],
    [Buffer.from('plane,column,row\n'), 'not a Beamdesk raw file'],
  ]) {
    writeFileSync(path, content);
    expect(() => recoverRawFile(path)).toThrow(message);
    expect(readFileSync(path).equals(content)).toBe(true);
  }
  expect(() => readRunSummary(join(path, '..'))).toThrow(InputError);
});

test('without room for the header, no file is left', async () => {
  const path = join(scratchFolder(), 'run.mcap');
  await expect(RawWriter.create(path, header, 200)).rejects.toThrow('limit');
  expect(existsSync(path)).toBe(false);
});

test.skipIf(process.platform === 'win32')('a write that the system cuts short is undone, and ends the packets', () => {
  const path = join(scratchFolder(), 'run.mcap');
  const module = (name) => JSON.stringify(pathToFileURL(compiledPath(`main/formats/raw/${name}.js`)).href);
  const script = `import { RawWriter } from ${module('raw-writer')};
    import { PacketBlock } from ${module('packet-block')};
    process.on('SIGXFSZ', () => {});
    const [writer, block] = [await RawWriter.create(process.argv[1], ${JSON.stringify(header)}), new PacketBlock()];
    for (const length of [100, 60000, 100]) {
      block.clear();
      block.add(new Uint8Array(length), 0, 1);
      console.log(await writer.writePackets(block).then(() => 'written', (error) => error.code));
    }
    await writer.close();`;
  const limited = [
    '-c',
    'ulimit -f 16 && exec "$@"',
    'sh',
    process.execPath,
    '--input-type=module',
    '-e',
    script,
    path,
  ];
  expect(execFileSync('sh', limited, { encoding: 'utf8' })).toBe('written\nEFBIG\nEFBIG\n');
  expect([packetsAt(path).length, readRunSummary(path).isClosed]).toEqual([1, true]);
});
