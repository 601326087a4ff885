import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BatchSlot } from '../../../dataplane/batch/batch-slot.js';
import { FRAGMENT_INDEXERS } from '../../../formats/na62/fragment-index.js';
import { encodeMgp, MGP_FORMAT } from '../../../formats/na62/mgp.js';
import { LinkMerger } from '../building/link-merger.js';
import { mergedOf } from '../building/merged-batch.js';
import { PacketCopies } from '../building/packet-copies.js';
import { FLAG } from '../layout.js';
import { richSelector } from './selector.js';
import createThinner, { isUnbiased, unbiasedLimit, unbiasedPackets } from './thinning.js';

const NO_SAMPLE = 1e9;

/** What is stored of each packet, if the events with `isAccepted(timestamp)` are accepted. */
function thinned(
  packets,
  isAccepted,
  { format = 'mgp', batchEvents = 1000, prescale = NO_SAMPLE, decidedMs = 0 } = {},
) {
  const merger = new LinkMerger({ format, links: format === 'mgp' ? 3 : 1, linkTimeoutMs: 1, detailedEvents: 0 });
  const [slot, thinner] = [new BatchSlot(batchEvents), createThinner()];
  const select = richSelector({ prescale, deadlineMs: 1 }, (bytes) => thinner.takeVerdicts(bytes));
  const open = () => (slot.open(new Uint32Array(0), 0), merger.open(slot));
  const decide = () => {
    slot.close(merger.close(), 0);
    const { segmentEvents, entryMemories, entryWords, segments } = mergedOf(slot);
    const timestamps = segmentEvents
      .slice(0, segments)
      .flatMap((length, at) => Array.from({ length }, (_, event) => entryMemories[at][entryWords[at] + 2 * event]));
    slot.resultRoom.set(timestamps.map((timestamp) => Number(isAccepted(timestamp)) << FLAG.accepted));
    select(Object.assign(slot, { decidedMs }));
    open();
  };
  open();
  for (const { bytes, link } of packets) {
    while (merger.isFull) decide();
    merger.accept({ bytes, link, arrivalMs: 0 });
  }
  merger.endOfData();
  while (slot.events > 0) decide();
  const copies = new PacketCopies(FRAGMENT_INDEXERS[format]);
  return packets.map(({ bytes, link }) => thinner.thin(copies.add(bytes, link, 0), link)?.slice());
}

test('each packet is stored as its board would have sent it with the accepted events alone', () => {
  const channels = fc.option(fc.array(fc.nat(2047), { maxLength: 5 }));
  const plan = fc.record({
    events: fc.array(fc.record({ isAccepted: fc.boolean(), hits: fc.tuple(channels, channels, channels) }), {
      maxLength: 40,
      size: 'max',
    }),
    batchEvents: fc.constantFrom(1, 7, 1000),
    turns: fc.infiniteStream(fc.tuple(fc.nat(2), fc.integer({ min: 1, max: 9 }))),
  });
  const property = fc.property(plan, ({ events, batchEvents, turns }) => {
    const waiting = [0, 1, 2].map((link) =>
      events.flatMap(({ hits }, at) => (hits[link] ? { timestamp: at + 1, channels: hits[link], levelZero: at } : [])),
    );
    const isAccepted = (timestamp) => events[timestamp - 1].isAccepted;
    const [packets, expected] = [[], []];
    while (waiting.some(({ length }) => length > 0)) {
      const [link, size] = turns.next().value;
      const encode = (fragments) => encodeMgp(fragments, link, link % 2 ? MGP_FORMAT.fineTime : MGP_FORMAT.plain);
      const fragments = waiting[link].splice(0, size);
      const kept = fragments.filter(({ timestamp }) => isAccepted(timestamp));
      packets.push({ bytes: encode(fragments), link });
      expected.push(kept.length > 0 ? encode(kept) : undefined);
    }
    expect(thinned(packets, isAccepted, { batchEvents })).toEqual(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

const mgp = (timestamps) => encodeMgp(timestamps.map((timestamp) => ({ timestamp, channels: [timestamp % 512] })));
const TIMESTAMPS = Array.from({ length: 250 }, (_, event) => 1000 + 4 * event);

test('late events are kept whatever their decision', () => {
  const bytes = mgp(TIMESTAMPS);
  expect(thinned([{ bytes, link: 0 }], () => false, { decidedMs: 2 })).toEqual([bytes]);
});

test('merged events are thinned too', () => {
  const event = (timestamp) => [timestamp, 0xffff0302, 3, 0, 0x20001, 3, 0, 0];
  const packet = (...timestamps) => new Uint8Array(Uint32Array.from(timestamps.flatMap(event)).buffer);
  const kept = thinned([{ bytes: packet(9, 4, 7), link: 0 }], (timestamp) => timestamp !== 4, { format: 'm2egp' });
  expect(kept).toEqual([packet(9, 7)]);
});

test('the unbiased sample is the same whatever was accepted', () => {
  const sampleOf = (isAccepted) => {
    const [bytes] = thinned([{ bytes: mgp(TIMESTAMPS), link: 0 }], isAccepted, { prescale: 10 });
    return [...unbiasedPackets([{ bytes, link: 0, arrivalMs: 0 }], 'mgp', 10)].map((packet) => packet.bytes);
  };
  const expected = [mgp(TIMESTAMPS.filter((timestamp) => isUnbiased(timestamp, unbiasedLimit(10))))];
  expect([sampleOf(() => false), sampleOf((timestamp) => timestamp % 8 === 0)]).toEqual([expected, expected]);
});

test.each([1, 4, 40, 256])('of events %i ticks apart, one in a prescale is in the sample', (ticks) => {
  for (const prescale of [1, 100]) {
    const sampled = Array.from({ length: 1e5 }, (_, event) => isUnbiased(ticks * event, unbiasedLimit(prescale)));
    expect(Math.abs((prescale * sampled.filter(Boolean).length) / 1e5 - 1)).toBeLessThan(0.1);
  }
});
