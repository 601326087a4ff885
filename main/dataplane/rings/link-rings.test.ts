import { pathToFileURL } from 'node:url';
import { Worker } from 'node:worker_threads';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { compiledPath } from '../../runtime/paths.js';
import { LinkIntake } from '../receive/link-intake.js';
import { BLOCK_BYTES, LinkRings, READER } from './link-rings.js';
import { MergingReader } from './merging-reader.js';

function openRings(links, analysisBytes, recordingBytes) {
  const rings = LinkRings.allocate(links, { analysisBytes, recordingBytes });
  const intakes = Array.from({ length: links }, (_, link) => new LinkIntake({ sources: ['a'] }, link, link));
  for (const intake of intakes) intake.begin(1, rings, true);
  const [analysis, recording] = [READER.analysis, READER.recording].map((reader) => new MergingReader(rings, reader));
  return { rings, intakes, analysis, recording };
}

/** Its number stands at both ends. */
function numbered(number, lengthBytes) {
  const bytes = Buffer.alloc(lengthBytes, number);
  bytes.writeUInt32LE(number, lengthBytes - 4);
  bytes.writeUInt32LE(number, 0);
  return bytes;
}
const numberOf = (bytes) => Buffer.from(bytes.subarray(0, 4)).readUInt32LE();
const isWhole = (bytes) => numbered(numberOf(bytes), bytes.length).equals(bytes);

test('each reader gets whole packets in the order of arrival, and its counts add up, however it lags', () => {
  const write = fc.record({ link: fc.nat(2), lengthBytes: fc.constantFrom(8, 1401, 60_000, 200_000, 600_000) });
  const step = fc.oneof({ arbitrary: write, weight: 3 }, fc.constantFrom('analysis', 'recording', 'recording'));
  const property = fc.property(fc.array(step, { minLength: 100, maxLength: 200 }), (steps) => {
    const { rings, intakes, ...readers } = openRings(3, 3 * BLOCK_BYTES, 8 * BLOCK_BYTES);
    const seen = { analysis: [], recording: [] };
    const held = {};
    const read = (name) => {
      if (held[name]) expect(isWhole(held[name])).toBe(true);
      held[name] = readers[name].read()?.bytes;
      if (held[name]) seen[name].push(numberOf(held[name]));
    };
    let sent = 0;
    for (const step of steps) {
      if (typeof step === 'string') read(step);
      else intakes[step.link].take(numbered(sent++, step.lengthBytes));
    }
    rings.close();
    for (const name of ['analysis', 'recording']) {
      while (!readers[name].isEnded) read(name);
      expect(seen[name]).toEqual([...new Set(seen[name])].sort((a, b) => a - b));
      const { received, passed, waiting, dropped } = readers[name].account();
      expect([received, passed, waiting, dropped['ring full']]).toEqual([sent, seen[name].length, 0, sent - passed]);
    }
    const overflowed = intakes.reduce((sum, intake) => sum + intake.report()[0].overflowed, 0);
    expect(overflowed).toBe(sent - seen.recording.length);
  });
  fc.assert(property, { seed: 1, numRuns: 15 });
});

test('a reconstruction that keeps its packets for ever costs the recording none, and they stay as they were', () => {
  const { intakes, analysis, recording } = openRings(1, 2 * BLOCK_BYTES, 2 * BLOCK_BYTES);
  analysis.lend();
  const leased = [];
  for (let number = 0; number < 2000; number++) {
    intakes[0].take(numbered(number, 5000));
    expect(numberOf(recording.read().bytes)).toBe(number);
    leased.push(analysis.read()?.bytes);
  }
  const kept = leased.filter(Boolean);
  expect(kept.length).toBe(Math.floor((2 * BLOCK_BYTES) / 5032));
  expect(kept.map((bytes) => isWhole(bytes) && numberOf(bytes))).toEqual([...kept.keys()]);

  analysis.release(0, kept.length);
  intakes[0].take(numbered(7, 5000));
  expect(analysis.read()).toMatchObject({ isAfterDrop: true, lengthBytes: 5000 });
});

test('rings that are reset hold nothing of the last run', () => {
  const { rings, intakes } = openRings(1, 4096, 4096);
  for (let number = 0; number < 9; number++) intakes[0].take(numbered(number, 1000));
  rings.close();
  rings.reset();
  intakes[0].begin(2, rings, true);
  intakes[0].take(numbered(42, 1000));
  const reader = new MergingReader(rings, READER.analysis);
  expect([numberOf(reader.read().bytes), reader.read(), reader.isEnded]).toEqual([42, undefined, false]);
  expect(reader.account()).toMatchObject({ received: 1, passed: 1 });
});

test('with links on threads of their own, a reader that keeps up and one that comes later see the same order', async () => {
  const [links, packets] = [3, 20_000];
  const rings = LinkRings.allocate(links, { analysisBytes: 2 ** 22, recordingBytes: 2 ** 22 });
  const url = (module) => pathToFileURL(compiledPath(`main/dataplane/${module}.js`)).href;
  const modules = [url('rings/link-rings'), url('receive/link-intake')];
  const gate = new Int32Array(new SharedArrayBuffer(4));
  const code = `const { memory, modules, packets, link, links, gate } = require('node:worker_threads').workerData;
    Promise.all(modules.map((module) => import(module))).then(([{ LinkRings }, { LinkIntake }]) => {
      const intake = new LinkIntake({ sources: ['a'] }, link, link);
      intake.begin(1, new LinkRings(memory), true);
      for (Atomics.add(gate, 0, 1); Atomics.load(gate, 0) < links; ) Atomics.wait(gate, 0, Atomics.load(gate, 0), 0.1);
      for (let n = 0; n < packets; n++) {
        // Every seventh is for the recorder alone, which leaves gaps in the tickets that the reconstruction sees.
        intake.writer.queues.analysis.isOpen = n % 7 > 0;
        intake.take(new Uint8Array(Uint32Array.of(links * n + link).buffer));
      }
    });`;
  const workerData = { memory: rings.memory, modules, packets, links, gate };
  const writers = Array.from(
    { length: links },
    (_, link) => new Worker(code, { eval: true, workerData: { ...workerData, link } }),
  );
  onTestFinished(() => Promise.all(writers.map((writer) => writer.terminate())));
  void Promise.all(writers.map((writer) => new Promise((resolve) => writer.once('exit', resolve)))).then(() =>
    rings.close(),
  );
  const orderOf = async (which) => {
    const [reader, order] = [new MergingReader(rings, which), []];
    while (!reader.isEnded) {
      for (let tries = 0; tries < 5000; tries++) {
        const packet = reader.read();
        if (packet) order.push(packet.lease.memory[packet.lease.packetWord]);
      }
      await new Promise(setImmediate);
    }
    return order;
  };
  const analysed = await orderOf(READER.analysis);
  const recorded = await orderOf(READER.recording);
  expect(recorded).toHaveLength(links * packets);
  expect(analysed.join()).toBe(recorded.filter((number) => Math.floor(number / links) % 7 > 0).join());
});

test('the fill that a reader sees nears one before packets are dropped, however badly they use their blocks', () => {
  for (const lengthBytes of [8, 5000, BLOCK_BYTES / 2]) {
    const { intakes, recording } = openRings(1, 4096, 64 * BLOCK_BYTES);
    const bytes = numbered(1, lengthBytes);
    while (recording.account().dropped['ring full'] === 0) for (let n = 0; n < 64; n++) intakes[0].take(bytes);
    expect(recording.fill).toBeGreaterThan(0.95);
  }
});
