import { describe, expect, test } from 'vitest';
import { setupOfChips } from '../../../devices/mupix/readout.fixture.js';
import { chargeOf } from '../../../formats/hit-packet.js';
import linkFormat from '../../../formats/mupix/link-format.js';
import { MupixEncoder } from '../../../formats/mupix/encoder.js';
import { SCINTILLATOR_HIT_WORD } from '../../../formats/mupix/packet.js';
import { Random } from '../../../simulation/random.js';
import { mupixInput } from './mupix-input.js';

const setup = setupOfChips(['mupix7', 'mupix10']);
const layouts = [setup.chips.mupix7.hitWord, setup.chips.mupix10.hitWord, SCINTILLATOR_HIT_WORD];
const MS = 1e6;

function receiver() {
  const decode = mupixInput(setup).createDecoder();
  const sink = {
    /** Plane, column, row, time, charge. */
    hits: [] as number[][],
    lateHits: 0,
    watermarkNs: -Infinity,
    add(times, words, first, end) {
      for (let slot = first; slot < end; slot++) {
        const [pixel, tag] = [words[4 * slot + 2], words[4 * slot + 3]];
        sink.hits.push([tag & 15, pixel >>> 16, pixel & 0xffff, times[2 * slot], chargeOf(tag)]);
        if (times[2 * slot] < sink.watermarkNs) sink.lateHits++;
      }
    },
    advance(watermarkNs) {
      expect(watermarkNs).toBeGreaterThanOrEqual(sink.watermarkNs);
      sink.watermarkNs = watermarkNs;
    },
    take: (bytes, arrivalMs = 0, isAfterDrop = false) => decode({ bytes, link: 0, arrivalMs, isAfterDrop }, sink),
  };
  return sink;
}

/** Runs `fill` for every 10 ms, and ends each with a packet from every source. */
function stream(periods, fill, start = {}) {
  const packets: { bytes: Uint8Array; source: number; atMs: number }[] = [];
  let atMs = 0;
  const encoders = layouts.map(
    (layout, source) =>
      new MupixEncoder(source, layout, { run: 9, startClockNs: 0n, ...start }, (bytes) =>
        packets.push({ bytes: bytes.slice(), source, atMs }),
      ),
  );
  for (let period = 0; period < periods; period++) {
    atMs += 10;
    fill(encoders, (atMs - 10) * MS);
    for (const encoder of encoders) {
      encoder.advance(atMs * MS);
      encoder.flush();
    }
  }
  return packets;
}

const oneHitEach = (encoders, startNs) => encoders.forEach((encoder) => encoder.add(1, 1, startNs + 1));

// The example of docs/firmware.md: the marker is at bin 258, the stamps 0x80 and 0x01 are the Gray codes of 255 and 1.
const EXAMPLE = [0x0001504d, 42, 7, 2, 1000, 1, 5000, 1, 3000, 1, 0x02000102, 0x00800311, 0x00011f27];
const packetOf = (words) => new Uint8Array(Uint32Array.from(words).buffer);

test('a packet written by hand gives its identity, and hits on both sides of a wrap', () => {
  const identity = { source: 9, run: 0, sequence: 0, hits: 0 };
  expect(linkFormat.inspect(packetOf(EXAMPLE), identity)).toBe(true);
  expect(identity).toEqual({ source: 0, run: 42, sequence: 7, hits: 2 });
  const sink = receiver();
  sink.take(packetOf(EXAMPLE));
  expect(sink.hits).toEqual([
    [0, 3, 17, 255.5 * 16, 1],
    [0, 31, 39, 257.5 * 16, 1],
  ]);
});

test.each([
  ['too short', EXAMPLE.slice(0, 9)],
  ['not a MuPix packet', EXAMPLE.with(0, 0x00011234)],
  ['unknown version', EXAMPLE.with(0, 0x0002504d)],
  ['unknown source', EXAMPLE.with(0, 0x0301504d)],
  ['wrong length', EXAMPLE.with(3, 4)],
  ['clock before the start', EXAMPLE.with(9, 0)],
  ['broken markers', EXAMPLE.with(3, 1)],
  ['broken markers', EXAMPLE.slice(0, 12)],
])('a packet is refused whole as %s', (cause, words) => {
  const sink = receiver();
  expect([sink.take(packetOf(words)), sink.hits, sink.watermarkNs]).toEqual([cause, [], -Infinity]);
  expect([sink.take(packetOf(EXAMPLE)), sink.hits.length]).toEqual([undefined, 2]);
});

test.each([0, 31, 32, 53, 64])('disordered hits keep their times when the clock passes 2^%i in a beam gap', (power) => {
  const random = new Random(power);
  const expected: number[][][] = [[], []];
  const packets = stream(
    500,
    (encoders, startNs) => {
      if (startNs > 30 * MS && startNs < 4950 * MS) return;
      for (let hit = 0; hit < 1500; hit++) {
        const plane = random.integer(2);
        const [column, row] = plane
          ? [random.integer(256), random.integer(250)]
          : [random.integer(32), random.integer(40)];
        // A dense burst, which shares markers, then hits all over the period.
        const timeNs = startNs + random.uniform() * (hit < 1000 ? 600 : 10 * MS);
        const totNs = random.integer(5000);
        const binNs = plane ? 8 : 16;
        encoders[plane].add(column, row, timeNs, totNs);
        expected[plane].push([
          plane,
          column,
          row,
          timeNs - (timeNs % binNs) + binNs / 2,
          plane ? Math.min(32, 1 + (totNs >> 7)) : 1,
        ]);
      }
    },
    { startClockNs: power ? 2n ** BigInt(power) - 100_000_001n : 0n, firstSequence: 2 ** 32 - 200 },
  );
  const sink = receiver();
  for (const { bytes, atMs } of packets) expect(sink.take(bytes, atMs)).toBeUndefined();
  expect([0, 1].map((plane) => sink.hits.filter((hit) => hit[0] === plane))).toEqual(expected);
  expect([sink.lateHits, sink.watermarkNs]).toEqual([0, 5000 * MS - 16]);
  expect(Math.max(...packets.map(({ bytes }) => bytes.length))).toBeLessThanOrEqual(1400);
});

test('hits hours apart keep their times', () => {
  const timesNs = [8, 3.6e12 + 8, 24, 2.5e14 + 8];
  const sink = receiver();
  for (const { bytes } of stream(1, ([first]) => timesNs.forEach((timeNs) => first.add(0, 0, timeNs))))
    sink.take(bytes);
  expect(sink.hits.map((hit) => hit[3])).toEqual(timesNs);
});

describe('the watermark', () => {
  /** `change` gives a packet's arrival, or undefined to lose it. */
  function play(change, start = {}) {
    const sink = receiver();
    const packets = stream(200, oneHitEach, start).map((packet) => ({ ...packet, arrivalMs: change(packet) }));
    let greatestLagMs = 0;
    for (const { bytes, arrivalMs } of packets
      .filter(({ arrivalMs }) => arrivalMs)
      .sort((a, b) => a.arrivalMs - b.arrivalMs)) {
      sink.take(bytes, arrivalMs);
      greatestLagMs = Math.max(greatestLagMs, Math.round(arrivalMs - sink.watermarkNs / MS));
    }
    return { lateHits: sink.lateHits, greatestLagMs, endMs: Math.round(sink.watermarkNs / MS) };
  }
  const delayOne =
    (byMs) =>
    ({ source, atMs }) =>
      source === 1 && atMs === 1000 ? atMs + byMs : atMs;

  test.each([0, 2 ** 32 - 100])('waits for an overtaken packet, and no longer (first sequence %i)', (firstSequence) => {
    expect(play(delayOne(205), { firstSequence })).toEqual({ lateHits: 0, greatestLagMs: 210, endMs: 2000 });
  });

  test('gives up on a packet after a bounded time', () => {
    expect(play(delayOne(600))).toEqual({ lateHits: 1, greatestLagMs: 270, endMs: 2000 });
  });

  test('does not wait for packets that found no room in the ring', () => {
    const sink = receiver();
    for (const { bytes, source, atMs } of stream(4, oneHitEach)) {
      if (atMs !== 30) sink.take(bytes, atMs, atMs === 40 && source === 0);
    }
    expect(Math.round(sink.watermarkNs / MS)).toBe(40);
  });

  test('passes a source that dies, and one that never speaks', () => {
    expect(play(({ source, atMs }) => (source === 0 && atMs > 300 ? undefined : atMs))).toEqual({
      lateHits: 0,
      greatestLagMs: 500,
      endMs: 2000,
    });
    expect(play(({ source, atMs }) => (source === 2 ? undefined : atMs))).toMatchObject({ lateHits: 0, endMs: 2000 });
  });

  test('takes a pause of all sources for the death of none', () => {
    expect(play(({ atMs }) => (atMs > 1000 ? atMs + 1500 : atMs))).toMatchObject({ lateHits: 0, endMs: 2000 });
  });
});

test.each([0, 3, 31])('no hit is lost or late when bit %i of the sequence numbers sticks', (bit) => {
  const sink = receiver();
  for (const { bytes, atMs } of stream(200, oneHitEach)) {
    const words = new Uint32Array(bytes.buffer);
    if (atMs > 100) words[2] = bit === 31 ? words[2] | (1 << bit) : words[2] & ~(1 << bit);
    expect(sink.take(bytes, atMs)).toBeUndefined();
  }
  expect([sink.hits.length, sink.lateHits]).toEqual([400, 0]);
  expect(sink.watermarkNs).toBeGreaterThan(1700 * MS);
});
