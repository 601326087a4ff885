import { randomBytes } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { scratchFolder } from '../../test-data.fixture.js';
import type { DataLink, Transport } from '../data-link.js';
import { LinkRings, READER } from '../rings/link-rings.js';
import { MergingReader } from '../rings/merging-reader.js';
import { sleepMs } from '../../runtime/clock.js';
import { hasNativeSockets } from '../sockets/native-socket.js';
import { Receiver } from './receiver.js';
import { ReceiverPool } from './receiver-pool.js';

const HOST = '127.0.0.1';
const newRings = () => LinkRings.allocate(1, { analysisBytes: 2 ** 22, recordingBytes: 0 });

/** Takes each line of a TCP stream as a packet of the source that the options name. */
const LINE_INLET = `
import { once } from 'node:events';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
export default async ({ host, port }, { source }, intake) => {
  const server = createServer((input) => createInterface({ input }).on('line', (line) => intake.take(Buffer.from(line), source)));
  await once(server.listen(port, host), 'listening');
  return { port: server.address().port, events: 0, begin() {}, end() {}, conditions: () => [] };
};`;

/** Three bytes: run, sequence number and hits. */
const THREE_BYTE_FORMAT = `
export default {
  inspect(bytes, into) {
    [into.source, into.run, into.sequence, into.hits] = [0, ...bytes];
    return bytes.length === 3;
  },
};`;

function moduleWith(text: string): string {
  const path = join(scratchFolder(), 'module.mjs');
  writeFileSync(path, text);
  return pathToFileURL(path).href;
}

function receiverOf(transport: Transport, port = 0): ReceiverPool {
  const link: DataLink = { device: 'own', format: 'own', transport, host: HOST, port, sources: ['a', 'b'] };
  const receiver = new ReceiverPool([link]);
  onTestFinished(() => receiver.terminate());
  return receiver;
}

test('a link brings its own format of datagrams, by which its packets are accounted for', async () => {
  const [receiver, socket] = [receiverOf({ datagrams: moduleWith(THREE_BYTE_FORMAT) }), createSocket('udp4')];
  onTestFinished(() => void socket.close());
  const { own: port } = await receiver.listen();
  await receiver.start({ run: 7, rings: newRings().memory, isRecorded: false });
  for (const bytes of [[7, 0, 10], [6, 1, 99], [7], [7, 3, 5]]) socket.send(Uint8Array.from(bytes), port, HOST);
  await receiver.stop({ a: 2 }, 30_000);
  const { sources, malformedPackets } = await receiver.report();
  expect({ ...sources[0], malformedPackets }).toMatchObject({
    received: 2,
    missing: 2,
    otherRun: 1,
    hits: 15,
    malformedPackets: 1,
  });
});

test('a warm-up leaves nothing in the run that follows it', async () => {
  const [receiver, socket] = [receiverOf({ datagrams: moduleWith(THREE_BYTE_FORMAT) }), createSocket('udp4')];
  onTestFinished(() => void socket.close());
  const { own: port } = await receiver.listen();
  await receiver.warmUp(Uint8Array.of(7, 0, 99), true);
  await receiver.start({ run: 7, rings: newRings().memory, isRecorded: false });
  socket.send(Uint8Array.of(7, 0, 10), port, HOST);
  await receiver.stop({ a: 1 }, 30_000);
  expect(await receiver.report()).toMatchObject({ sources: [{ received: 1, hits: 10 }, {}], malformedPackets: 0 });
});

test('a link brings its own inlet, which gets its options and whose packets reach the ring', async () => {
  const [receiver, ring] = [receiverOf({ inlet: moduleWith(LINE_INLET), options: { source: 1 } }), newRings()];
  const { own: port } = await receiver.listen();
  await receiver.start({ run: 1, rings: ring.memory, isRecorded: false });
  await once(connect(port, HOST).end('first\nsecond\n'), 'close');
  await receiver.stop({ b: 2 }, 30_000);
  expect((await receiver.report()).sources.map(({ received }) => received)).toEqual([0, 2]);
  expect(Buffer.from(new MergingReader(ring, READER.analysis).read()!.bytes).toString()).toBe('first');
});

test('an inlet whose port is taken names its device and the address', async () => {
  const transport = { inlet: moduleWith(LINE_INLET), options: {} };
  const { own: port } = await receiverOf(transport).listen();
  await expect(receiverOf(transport, port).listen()).rejects.toThrow(
    `device "own": its data cannot be received on ${HOST}:${port}`,
  );
});

const ANY_FORMAT = 'export default { isUnnumbered: true, inspect: () => true };';

/** On this thread, which cannot receive while the test keeps it busy. */
async function ownReceiver(beforeStart = undefined) {
  const [receiver, rings, socket] = [new Receiver(), newRings(), createSocket('udp4')];
  const link = { device: 'own', transport: { datagrams: moduleWith(ANY_FORMAT) }, host: HOST, port: 0, sources: ['a'] };
  const { own: port } = await receiver.listen([link]);
  onTestFinished(() => (socket.close(), receiver.links[0].socket.close()));
  socket.connect(port, HOST);
  await once(socket, 'connect');
  beforeStart?.(socket);
  receiver.start({ run: 1, rings: rings.memory, isRecorded: false });
  return { receiver, socket, reader: new MergingReader(rings, READER.analysis) };
}

test.runIf(hasNativeSockets())('datagrams of any mixture of lengths arrive whole and in order', async () => {
  const { receiver, socket, reader } = await ownReceiver();
  const sent = [100, 0, 9216, 7, 9217, 65_507, 1, 1400, 1400].map((length) => randomBytes(length));
  for (const bytes of sent) socket.send(bytes);
  await receiver.stop({ a: sent.length }, 30_000);
  expect(sent.map(() => Buffer.from(reader.read().bytes))).toEqual(sent);
});

test.runIf(hasNativeSockets())('short datagrams among long ones fill the ring with data, not with gaps', async () => {
  const { receiver, socket, reader } = await ownReceiver();
  // 0.7 MB, which would take 14 MB in places of the longest one's size. The ring has 4 MB.
  const sent = Array.from({ length: 1500 }, (_, packet) => randomBytes(packet % 50 ? 300 : 9000));
  for (let first = 0; first < sent.length; first += 50) {
    for (const bytes of sent.slice(first, first + 50)) socket.send(bytes);
    await expect
      .poll(() => receiver.report().links[0].sources[0].received, { interval: 1, timeout: 30_000 })
      .toBe(first + 50);
  }
  expect(reader.account().dropped).toEqual({ 'ring full': 0 });
  expect(sent.filter((bytes) => !bytes.equals(reader.read().bytes))).toEqual([]);
});

test.runIf(hasNativeSockets())(
  'what waits in the socket from before a run is neither its data nor its loss',
  async () => {
    const { receiver, socket, reader } = await ownReceiver((socket) => {
      const bytes = Buffer.alloc(65_000);
      for (let packet = 0; packet < 1500; packet++) socket.send(bytes);
    });
    socket.send('first');
    await receiver.stop({ a: 1 }, 30_000);
    expect(receiver.report().links[0]).toMatchObject({ sources: [{ received: 1 }], socketDrops: 0 });
    expect(Buffer.from(reader.read().bytes).toString()).toBe('first');
  },
);

test.runIf(hasNativeSockets())("a packet's time in the socket's queue counts towards its latency", async () => {
  const { receiver, socket, reader } = await ownReceiver();
  // The kernel begins to stamp packets a moment after it is first asked to.
  await expect
    .poll(
      async () => {
        socket.send('x');
        sleepMs(50);
        await expect.poll(() => reader.hasPacket()).toBe(true);
        const { takenMs, arrivalMs } = reader.read();
        return takenMs - arrivalMs;
      },
      { timeout: 30_000 },
    )
    .toBeGreaterThan(45);
  await receiver.stop({}, 0);
});

test.runIf(hasNativeSockets())("what overflows the socket's queue is counted, so the counts add up", async () => {
  const { receiver, socket } = await ownReceiver();
  const [packets, bytes] = [2500, Buffer.alloc(65_000)];
  for (let packet = 0; packet < packets; packet++) socket.send(bytes);
  const counts = () => receiver.report().links[0];
  await expect.poll(() => counts().sources[0].received + counts().socketDrops, { timeout: 30_000 }).toBe(packets);
  expect(counts().socketDrops).toBeGreaterThan(0);
});
