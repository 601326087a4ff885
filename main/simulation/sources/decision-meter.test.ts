import { expect, test } from 'vitest';
import { CLOCK_PERIOD_NS, WRAP_TICKS } from '../../formats/na62/mgp.js';
import { PRIMITIVE } from '../../formats/na62/mtp.js';
import { DecisionMeter } from './decision-meter.js';

const RUN = { startMs: 1000, periodNs: 100_000, deadlineMs: 1 };

/** An MTP packet, with an event in the middle of each frame. */
function packetOf(decisions: [frame: number, id: number][], arrivalMs: number) {
  const body = decisions.flatMap(([frame, id]) => {
    const timestamp = Math.round(((frame + 0.5) * RUN.periodNs) / CLOCK_PERIOD_NS) % WRAP_TICKS;
    return [timestamp >>> 8, ((PRIMITIVE.valid | id) << 16) | ((timestamp & 0xff) << 8)];
  });
  const bytes = 8 + 4 * body.length;
  const words = Int32Array.from([0x1c00_0000 | body[0], (decisions.length << 16) | bytes, ...body]);
  return { words, lengths: Int32Array.of(bytes), arrivalsMs: Float64Array.of(arrivalMs) };
}

const wrapFrame = Math.floor((WRAP_TICKS * CLOCK_PERIOD_NS) / RUN.periodNs);

test.each([0, wrapFrame >> 1, wrapFrame - 3, 5 * wrapFrame])(
  'from frame %i, a decision is timed from its end',
  (first) => {
    const meter = new DecisionMeter();
    meter.start(RUN);
    const decisions: [number, number][] = [
      [first, PRIMITIVE.late | PRIMITIVE.accepted],
      [first, 0],
      [first + 7, PRIMITIVE.accepted],
      [first + 9, PRIMITIVE.late],
      [first + 9, 0],
    ];
    meter.take(packetOf(decisions, RUN.startMs + (first + 1) / 10 + 1.2), 0);
    const [counts, [p50Ms, , , maxMs]] = [meter.report().slice(0, 5), meter.report().slice(5)];
    expect(counts).toEqual([5, 2, 2, 2, 1]);
    expect(p50Ms).toBeCloseTo(0.5, 2);
    expect(maxMs).toBe(1.2);
  },
);

test('a datagram that is no MTP packet counts for nothing', () => {
  const meter = new DecisionMeter();
  meter.start(RUN);
  meter.take({ ...packetOf([[0, 0]], RUN.startMs + 1), lengths: Int32Array.of(20) }, 0);
  expect(meter.report()).toEqual([0, 0, 0, 0, 0, null, null, null, null, null]);
});

test('a train of packets counts as all of them', () => {
  const meter = new DecisionMeter();
  meter.start(RUN);
  const [one, other] = [0, PRIMITIVE.accepted].map((id) => packetOf([[3, id]], RUN.startMs + 1));
  meter.take({ ...one, words: Int32Array.of(...one.words, ...other.words), lengths: Int32Array.of(32) }, 0);
  expect(meter.report().slice(0, 2)).toEqual([2, 1]);
});
