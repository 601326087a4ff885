import fc from 'fast-check';
import { expect, test } from 'vitest';
import { encodeMgp, MGP_FORMAT } from '../../../formats/na62/mgp.js';
import { BatchSlot } from '../../../dataplane/batch/batch-slot.js';
import { eventCount, EventReader } from './event-reader.js';
import { LinkMerger } from './link-merger.js';
import { SpillProfile } from './spill-profile.js';

/** Drives a merger as the trigger does, and collects its events as [timestamp, channels]. */
function merging({ links = 4, batchEvents = 1000, format = 'mgp' } = {}) {
  const merger = new LinkMerger({ format, links, linkTimeoutMs: 1, detailedEvents: 0 });
  const [slot, reader, events] = [new BatchSlot(batchEvents), new EventReader(new Float32Array(4096)), []];
  const levelZeros = [];
  const open = () => (slot.open(new Uint32Array(0), 0), merger.open(slot));
  const close = () => {
    const shape = merger.close();
    slot.close(shape, 0);
    const input = slot.input.slice();
    shape.giveBack();
    for (let event = 0; event < eventCount(input); event++) {
      reader.open(input, event);
      const channels = Array.from({ length: reader.hitCount }, (_, hit) => (reader.readHit(hit), reader.channel));
      events.push([reader.timestamp, channels]);
      levelZeros.push(reader.level0);
    }
    open();
  };
  const accept = (link, bytes, arrivalMs) => {
    while (merger.isFull) close();
    merger.accept({ bytes, link, arrivalMs });
  };
  open();
  return {
    merger,
    levelZeros,
    accept,
    send: (link, arrivalMs, ...timestamps) =>
      accept(link, encodeMgp(timestamps.map((timestamp) => ({ timestamp, channels: [link] }))), arrivalMs),
    built() {
      while (slot.events > 0) close();
      return events;
    },
    dropped: () =>
      Object.entries(Object.assign({}, ...merger.accounts().map(({ dropped }) => dropped))).filter(([, n]) => n > 0),
  };
}

test('fragments merge by timestamp, whatever the packets, their order across links and the batch size', () => {
  const channels = fc.option(fc.array(fc.integer({ min: 0, max: 2047 }), { maxLength: 5 }));
  const event = fc.record({
    gap: fc.integer({ min: 1, max: 1000 }),
    hits: fc.tuple(channels, channels, channels, channels),
  });
  const plan = fc.record({
    events: fc.array(event, { maxLength: 40, size: 'max' }),
    start: fc.constantFrom(0, 2 ** 31 - 5000, 2 ** 32 - 5000),
    batchEvents: fc.constantFrom(1, 7, 1000),
    turns: fc.infiniteStream(fc.tuple(fc.nat(3), fc.integer({ min: 1, max: 9 }))),
  });
  const property = fc.property(plan, ({ events, start, batchEvents, turns }) => {
    let time = start;
    // Every link is heard before the clock wraps.
    const stamped = [{ gap: 0, hits: [[], [], [], []] }, ...events].map(({ gap, hits }) => ({
      timestamp: (time += gap) >>> 0,
      hits,
    }));
    const waiting = [0, 1, 2, 3].map((link) =>
      stamped.flatMap(({ timestamp, hits }) => (hits[link] ? { timestamp, channels: hits[link] } : [])),
    );
    const { merger, accept, built, dropped } = merging({ batchEvents });
    while (waiting.some(({ length }) => length > 0)) {
      const [link, size] = turns.next().value;
      accept(
        link,
        encodeMgp(waiting[link].splice(0, size), link, link % 2 ? MGP_FORMAT.fineTime : MGP_FORMAT.plain),
        0,
      );
    }
    merger.endOfData();
    const expected = stamped.filter(({ hits }) => hits.some(Boolean));
    expect(built()).toEqual(expected.map(({ timestamp, hits }) => [timestamp, hits.flatMap((own) => own ?? [])]));
    expect(dropped()).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("an event's level-0 word is that of all its fragments", () => {
  const { accept, built, levelZeros } = merging({ links: 2, batchEvents: 1 });
  for (const link of [0, 1]) {
    accept(
      link,
      encodeMgp(
        [1, 2, 3].map((timestamp) => ({
          timestamp,
          channels: timestamp === 2 ? [] : [7],
          levelZero: timestamp << (8 * link),
        })),
      ),
      0,
    );
  }
  expect([built().length, levelZeros]).toEqual([3, [0x101, 0x202, 0x303]]);
});

test('a late link is waited for until the timeout, and what it sends after that is counted', () => {
  const { merger, send, built, dropped } = merging({ links: 2 });
  send(0, 0, 10, 20);
  merger.idle(0.9);
  expect(built()).toEqual([]);
  send(1, 0.95, 10);
  merger.idle(1);
  send(1, 1.1, 20, 30);
  send(0, 1.2, 30);
  expect(built()).toEqual([
    [10, [0, 1]],
    [20, [0]],
    [30, [0, 1]],
  ]);
  expect(dropped()).toEqual([['after its event was closed', 1]]);
});

test('a link that was dead for two spills rejoins', () => {
  const { send, built } = merging({ links: 2 });
  [5e6, 100, 6e6, 100].forEach((timestamp, step) => send(0, 10 * step, timestamp));
  send(1, 40, 200);
  send(0, 40, 200);
  expect(built().at(-1)).toEqual([200, [0, 1]]);
});

test.each([3e9, 5])('after one corrupt timestamp of %d, events are whole again', (corrupt) => {
  const { send, built } = merging({ links: 2 });
  for (let step = 0; step < 8; step++) {
    for (const link of [0, 1]) send(link, 2 * step, step === 2 && link === 0 ? corrupt : 5e7 + step);
  }
  expect(built().slice(-3)).toEqual([5, 6, 7].map((step) => [5e7 + step, [0, 1]]));
});

test('malformed packets are counted by cause, and harm no other', () => {
  const { accept, send, built, dropped } = merging({ links: 1 });
  const good = () => encodeMgp([20, 30].map((timestamp) => ({ timestamp, channels: [1, 2] })));
  const withByte = (at, value) => good().fill(value, at, at + 1);
  send(0, 0, 10);
  for (const bytes of [
    good().subarray(0, 5),
    withByte(2, 9),
    good().subarray(0, 28),
    withByte(12, 200),
    withByte(20, 1),
  ])
    accept(0, bytes, 0);
  send(0, 0, 40);
  expect(built()).toEqual([
    [10, [0]],
    [40, [0]],
  ]);
  const causes = ['too short', 'unknown format', 'wrong length', 'events overrun the packet', 'times out of order'];
  expect(dropped()).toEqual(causes.map((cause) => [cause, 1]));
});

test.each(['mgp', 'm2egp'])('corrupted %s packets never throw, and the counts add up', (format) => {
  const { merger, accept, built } = merging({ links: 1, format });
  const m2egp = new Uint8Array(Uint32Array.of(7, 0xffff0302, 3, 0, 0x20001, 3, 0, 0).buffer);
  for (const [at, value, cutTo] of fc.sample(fc.tuple(fc.nat(31), fc.nat(255), fc.constantFrom(32, 32, 16, 9)), {
    seed: 1,
    numRuns: 500,
  })) {
    const good =
      format === 'mgp'
        ? encodeMgp([1, 2].map((event) => ({ timestamp: 100 * value + event, channels: [1, 2] })))
        : m2egp.slice();
    accept(0, good.fill(value, at, at + 1).subarray(0, cutTo), 0);
  }
  const [packets, fragments] = merger.accounts();
  expect([packets.received, built().length]).toEqual([500, fragments.passed]);
  expect(packets.passed).toBeGreaterThan(50);
  expect(packets.passed).toBeLessThan(400);
});

test('the spill profile adds spills up, each from its own first event', () => {
  const bins = new Float64Array(240);
  const profile = new SpillProfile(bins);
  for (const timeS of [3, 3.05, 3.25, 24.6, 24.85]) {
    profile.enter((1e9 * timeS) / 24.951);
    profile.add(1);
  }
  expect([...bins.subarray(0, 4)]).toEqual([3, 0, 2, 0]);
});

test.each([
  ['a run, which hears of the silence', true],
  ['its replay, which does not', false],
])('%s, waits for a link again after giving up on nearly 8 MB', (_, isLive) => {
  const { merger, accept, built, dropped } = merging({ links: 2, batchEvents: 50_000 });
  const channels = Array.from({ length: 200 }, (_, channel) => channel);
  const packet = (number) =>
    encodeMgp(Array.from({ length: 100 }, (_, event) => ({ timestamp: 1000 * number + event, channels })));
  const packets = Math.floor(2 ** 23 / packet(0).length);
  for (let number = 0; number < packets; number++) accept(0, packet(number), 0);
  if (isLive) merger.idle(5);
  for (const link of [0, 1]) accept(link, packet(packets), 6);
  expect([dropped(), built().at(-1)[1].length]).toEqual([[], 400]);
});
