import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import { Worker } from 'node:worker_threads';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { compiledPath } from '../../runtime/paths.js';
import { PacketRing } from './packet-ring.js';

const CAPACITY_BYTES = 512;
const MAX_RECORD_BYTES = 128;

/** A ring as it stands after this many bytes have passed through it. */
function ringAt(positionBytes: number): PacketRing {
  const ring = PacketRing.allocate(CAPACITY_BYTES);
  const [written, consumed] = [0, 16];
  const control = new Int32Array(ring.memory);
  control[written] = control[consumed] = positionBytes;
  return ring;
}

test.each([0, 2 ** 31 - 256, 2 ** 32 - 256])('it is a queue that counts its drops, from byte %i on', (start) => {
  const step = fc.option(fc.uint8Array({ maxLength: MAX_RECORD_BYTES - 16, size: 'max' }), { freq: 2 });
  const property = fc.property(fc.array(step, { minLength: 50, maxLength: 200 }), (steps) => {
    const ring = ringAt(start);
    const queue: object[] = [];
    let [received, passed, dropped] = [0, 0, 0];
    let isAfterDrop = false;
    let held: { bytes: Uint8Array; copy: Uint8Array } | undefined;
    for (const bytes of steps) {
      if (bytes) {
        const [link, arrivalMs] = [++received, received / 3];
        // Beside the queue, the ring holds the packet last read and what was skipped at its end.
        const mustFit = (queue.length + 3) * MAX_RECORD_BYTES <= CAPACITY_BYTES;
        const isStored = ring.offer(bytes, link, arrivalMs);
        if (isStored) queue.push({ bytes: Uint8Array.from(bytes), link, arrivalMs, isAfterDrop });
        else {
          expect(mustFit).toBe(false);
          dropped++;
        }
        isAfterDrop = !isStored;
        continue;
      }
      expect(held?.bytes.slice()).toEqual(held?.copy);
      const packet = ring.read();
      held = packet && { bytes: packet.bytes, copy: packet.bytes.slice() };
      expect(packet && { ...packet, bytes: held?.copy }).toEqual(queue.shift());
      if (packet) passed++;
    }
    expect(ring.account()).toMatchObject({
      received,
      passed,
      waiting: queue.length,
      dropped: { 'ring full': dropped },
    });
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test('wherever an empty ring stands, half of it is free in one piece; a larger packet is stored or counted', () => {
  for (let positionBytes = 0; positionBytes < CAPACITY_BYTES; positionBytes += 16) {
    expect(ringAt(positionBytes).offer(new Uint8Array(CAPACITY_BYTES / 2 - 16), 0, 0)).toBe(true);
    const ring = ringAt(positionBytes);
    ring.offer(new Uint8Array(300), 0, 0);
    expect([ring.read()?.bytes.length, ring.account().dropped['ring full']]).toBeOneOf([
      [300, 0],
      [undefined, 1],
    ]);
  }
});

test('a full ring drops the newcomer, and ends only when it has been read', () => {
  const ring = PacketRing.allocate(64);
  expect([1, 2, 3].map((link) => ring.offer(new Uint8Array(16), link, 0))).toEqual([true, true, false]);
  ring.close();
  expect([ring.fill, ring.read()?.link, ring.isEnded, ring.read()?.link, ring.isEnded]).toEqual([1, 1, false, 2, true]);
});

test('packets from another thread arrive whole and in order', async () => {
  const packets = 20_000;
  const ring = PacketRing.allocate(4096);
  const module = pathToFileURL(compiledPath('main/dataplane/rings/packet-ring.js')).href;
  const writer = new Worker(
    `const { memory, module, packets } = require('node:worker_threads').workerData;
    import(module).then(({ PacketRing }) => {
      const ring = new PacketRing(memory);
      const pause = new Int32Array(new SharedArrayBuffer(4));
      for (let n = 0; n < packets; n++) {
        while (!ring.offer(new Uint8Array(n % 97).fill(n), n, n / 2)) Atomics.wait(pause, 0, 0, 0.05);
      }
      ring.close();
    });`,
    { eval: true, workerData: { memory: ring.memory, module, packets } },
  );
  onTestFinished(async () => void (await writer.terminate()));
  await once(writer, 'online');
  let [read, wrong] = [0, 0];
  for (let waits = 0; !ring.isEnded && waits < 10 * packets;) {
    const packet = ring.read();
    if (!packet) {
      ring.wait(0.5);
      waits++;
      continue;
    }
    const n = read++;
    const isWhole = packet.bytes.length === n % 97 && packet.bytes.every((byte) => byte === n % 256);
    if (!isWhole || packet.link !== n || packet.arrivalMs !== n / 2) wrong++;
  }
  expect({ read, wrong }).toEqual({ read: packets, wrong: 0 });
});
