import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { networkInterfaces } from 'node:os';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { Worker } from 'node:worker_threads';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { nowMs } from '../../runtime/clock.js';
import { compiledPath } from '../../runtime/paths.js';
import { type DatagramSender, openDatagramSender } from './datagram-sender.js';
import { hasNativeSockets, MAX_RECEIVED, NativeSocket } from './native-socket.js';
import { PortableSender } from './portable-sender.js';

const LOOPBACK = '127.0.0.1';
const STRIDE_BYTES = 128;
const ROOM_BYTES = 100;
const PATIENCE = { timeout: 10_000, interval: 5 };

const hasIPv6 = Object.values(networkInterfaces()).some((all) => all?.some(({ address }) => address === '::1'));
const datagram = (length: number, first = length): Uint8Array => Uint8Array.from({ length }, (_, at) => first + at);

/** A thread that sends one datagram to itself again and again, and never closes its sockets. */
const ECHO = `
  const { parentPort, workerData: { folder, occupation } } = require('node:worker_threads');
  (async () => {
    const { NativeSocket } = await import(folder + '/native-socket.js');
    const { openDatagramSender } = await import(folder + '/datagram-sender.js');
    const socket = await NativeSocket.bind({ host: '127.0.0.1', port: 0 });
    const sender = await openDatagramSender({ host: '127.0.0.1', port: socket.port });
    const memory = new Uint8Array(16);
    const echo = () => {
      socket.receive(0, 16, 16, 1);
      sender.send(memory, 16);
      sender.flush();
    };
    socket.receiveInto(memory);
    socket.onReadable(() => {
      if (occupation === 'throws') throw new Error('a fault');
      do echo(); while (occupation === 'busy-waits');
    });
    parentPort.postMessage(socket.port);
    if (occupation !== 'sleeps') echo();
  })();`;

interface Link {
  socket: NativeSocket;
  sender: DatagramSender;
  memory: Uint8Array;
  send: (...datagrams: Uint8Array[]) => void;
  /** Waits for so many datagrams. */
  take: (count: number) => Promise<Uint8Array[]>;
}

async function openLink(host = LOOPBACK): Promise<Link> {
  const socket = await NativeSocket.bind({ host, port: 0 });
  const sender = await openDatagramSender({ host, port: socket.port });
  onTestFinished(() => sender.close().then(() => socket.close()));
  const memory = new Uint8Array(new SharedArrayBuffer(8 + MAX_RECEIVED * STRIDE_BYTES), 8);
  socket.receiveInto(memory);
  const send = (...datagrams: Uint8Array[]): void => {
    for (const bytes of datagrams) sender.send(bytes, bytes.length);
    sender.flush();
  };
  const take = async (count: number): Promise<Uint8Array[]> => {
    const taken: Uint8Array[] = [];
    for (; taken.length < count; await nextTurn()) {
      const received = socket.receive(0, STRIDE_BYTES, ROOM_BYTES, count - taken.length);
      for (let index = 0; index < received; index++) {
        const head = memory.subarray(index * STRIDE_BYTES).subarray(0, Math.min(ROOM_BYTES, socket.lengths[index]));
        taken.push(Uint8Array.from([...head, ...socket.overflow(index)]));
      }
    }
    return taken;
  };
  return { socket, sender, memory, send, take };
}

describe.runIf(hasNativeSockets())('NativeSocket', () => {
  it.each([LOOPBACK, 'localhost', ...(hasIPv6 ? ['::1'] : [])])('receives in order on %s', async (host) => {
    const { socket, send, take } = await openLink(host);
    const sent = Array.from({ length: ROOM_BYTES }, (_, length) => datagram(length));
    send(...sent);
    expect(await take(sent.length)).toEqual(sent);
    expect(socket.receive(0, STRIDE_BYTES, ROOM_BYTES, MAX_RECEIVED)).toBe(0);
  });

  it('cuts no datagram, and writes nothing beyond its room', async () => {
    const { memory, send, take } = await openLink();
    const sent = [100, 101, 65_507, 3].map((length) => datagram(length));
    send(...sent);
    expect(await take(sent.length)).toEqual(sent);
    expect(memory.filter((byte, at) => byte !== 0 && at % STRIDE_BYTES >= ROOM_BYTES)).toHaveLength(0);
  });

  it('stays inside its memory', async () => {
    const { socket, memory, send, take } = await openLink();
    const lastAt = memory.length - ROOM_BYTES;
    send(datagram(5), datagram(6));
    expect(() => socket.receive(lastAt + 1, STRIDE_BYTES, ROOM_BYTES, 1)).toThrow(RangeError);
    await vi.waitUntil(() => socket.receive(lastAt, STRIDE_BYTES, ROOM_BYTES, 2), PATIENCE);
    expect(memory.slice(lastAt, lastAt + 5)).toEqual(datagram(5));
    expect(await take(1)).toEqual([datagram(6)]);
  });

  it('dates a datagram from its arrival, however long it has waited', async () => {
    const { socket, send, take } = await openLink();
    // The kernel begins to take timestamps a moment after it was first asked for them.
    await vi.waitFor(async () => {
      const beforeMs = nowMs();
      send(datagram(1));
      const afterMs = nowMs();
      await sleep(20);
      await take(1);
      expect(socket.arrivalsMs[0]).toBeGreaterThan(beforeMs - 1);
      expect(socket.arrivalsMs[0]).toBeLessThan(afterMs + 1);
    }, PATIENCE);
  });

  it('counts what the kernel has dropped, though nothing came after', async () => {
    const { socket, sender } = await openLink();
    const bytes = new Uint8Array(65_000);
    let [sent, received] = [0, 0];
    expect(socket.drops()).toBe(0);
    for (; sent < 4000 && socket.drops() < 5; sent++) sender.send(bytes, bytes.length);
    sender.flush();
    await vi.waitFor(() => {
      while (socket.receive(0, STRIDE_BYTES, ROOM_BYTES, 1)) received++;
      expect(received + socket.drops()).toBe(sent);
    }, PATIENCE);
    socket.close();
    expect(socket.drops()).toBeGreaterThanOrEqual(5);
  });

  it('calls back while datagrams wait, until it is told to stop', async () => {
    const { socket, send, take } = await openLink();
    const lengths: number[] = [];
    const takeOne = (): void => void lengths.push(socket.receive(0, STRIDE_BYTES, ROOM_BYTES, 1) && socket.lengths[0]);
    socket.onReadable(takeOne);
    send(datagram(1), datagram(2), datagram(3));
    await vi.waitUntil(() => lengths.length >= 3, PATIENCE);
    socket.onReadable(undefined);
    send(datagram(4), datagram(5));
    await sleep(10);
    expect(await take(1)).toEqual([datagram(4)]);
    socket.onReadable(takeOne);
    await vi.waitFor(() => expect(lengths).toEqual([1, 2, 3, 5]), PATIENCE);
  });

  it('refuses a port that is taken, until it is closed', async () => {
    const { socket } = await openLink();
    const address = { host: LOOPBACK, port: socket.port };
    await expect(NativeSocket.bind(address)).rejects.toThrow(`bind EADDRINUSE ${LOOPBACK}:${socket.port}`);
    socket.close();
    (await NativeSocket.bind(address)).close();
  });

  const occupations = ['sleeps', 'is called back', 'busy-waits', 'throws'];
  it.each(occupations)('frees its port at the end of a thread that %s', async (occupation) => {
    const folder = pathToFileURL(compiledPath('main/dataplane/sockets')).href;
    const worker = new Worker(ECHO, { eval: true, workerData: { folder, occupation } });
    const errors: string[] = [];
    worker.on('error', ({ message }) => errors.push(message));
    const ended = new Promise((resolve) => worker.on('exit', resolve));
    const port = await new Promise<number>((resolve) => worker.on('message', resolve));
    if (occupation !== 'throws') await sleep(10).then(() => worker.terminate());
    await ended;
    const socket = await NativeSocket.bind({ host: LOOPBACK, port });
    socket.close();
    expect(errors).toEqual(occupation === 'throws' ? ['a fault'] : []);
  });
});

describe.each([
  ['the best sender', openDatagramSender],
  ['the portable sender', PortableSender.open.bind(PortableSender)],
])('%s', (_, open) => {
  async function listen(): Promise<{ port: number; received: number[][]; close: () => void }> {
    const socket = createSocket('udp4').bind(0, LOOPBACK);
    const received: number[][] = [];
    socket.on('message', (bytes) => received.push([...bytes]));
    await once(socket, 'listening');
    return { port: socket.address().port, received, close: () => void socket.close() };
  }

  it('copies what it is given, and has sent it all when it closes', async () => {
    const { port, received, close } = await listen();
    onTestFinished(close);
    const sender = await open({ host: LOOPBACK, port });
    const bytes = new Uint8Array(4);
    const expected = Array.from({ length: 70 }, (_, index) => [index, index]);
    for (const [index] of expected) sender.send(bytes.fill(index), 2);
    await sender.close();
    await vi.waitFor(() => expect(received).toEqual(expected), PATIENCE);
    expect(sender.failure).toBeUndefined();
  });

  it('keeps every datagram apart, whatever lengths follow each other', async () => {
    const { port, received, close } = await listen();
    onTestFinished(close);
    const sender = await open({ host: LOOPBACK, port });
    const lengths = [1032, 1032, 1032, 40, 40, 1032, 1033, 0, 0, 7, 1452, 1452, 1453, 1453, 5];
    const sent = lengths.map((length, index) => new Uint8Array(length).fill(index));
    for (const bytes of sent) sender.send(bytes, bytes.length);
    await sender.close();
    await vi.waitFor(() => expect(received).toEqual(sent.map((bytes) => [...bytes])), PATIENCE);
    expect(sender.failure).toBeUndefined();
  });

  it('says that nobody listens', async () => {
    const { port, close } = await listen();
    const sender = await open({ host: LOOPBACK, port });
    close();
    await vi.waitFor(() => {
      sender.send(datagram(1), 1);
      sender.flush();
      expect(sender.failure).toMatch(/ECONNREFUSED|ECONNRESET/);
    }, PATIENCE);
    await sender.close();
  });

  it('reports a datagram that is too long, and sends the next', async () => {
    const { port, received, close } = await listen();
    onTestFinished(close);
    const sender = await open({ host: LOOPBACK, port });
    for (const length of [1, 65_530, 2]) sender.send(datagram(length), length);
    await sender.close();
    await vi.waitFor(() => expect(received).toEqual([[1], [2, 3]]), PATIENCE);
    expect(sender.failure).toContain('EMSGSIZE');
  });
});

it.runIf(hasNativeSockets())('datagrams go one by one where the kernel refuses a train', async () => {
  const [socket, received] = [createSocket('udp4').bind(0, LOOPBACK), []];
  onTestFinished(() => void socket.close());
  await once(
    socket.on('message', (bytes) => received.push([...bytes])),
    'listening',
  );
  const sender = await openDatagramSender({ host: LOOPBACK, port: socket.address().port });
  // A socket that sends without checksums (SO_NO_CHECK) cannot send trains.
  sender.descriptor.setOption(11, 1);
  const sent = [[1, 2, 3], [4, 5, 6], [7], [8, 9]];
  for (const bytes of sent) sender.send(Uint8Array.from(bytes), bytes.length);
  await sender.close();
  await vi.waitFor(() => expect(received).toEqual(sent), PATIENCE);
  expect([sender.sendsTrains, sender.failure]).toEqual([false, undefined]);
});
