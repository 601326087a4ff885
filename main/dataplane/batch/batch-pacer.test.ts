import { expect, test } from 'vitest';
import { BatchPacer } from './batch-pacer.js';

const STEP_MS = 0.002;

/** A GPU on which a batch takes `durationMs(others)`, with so many others in flight. Gives the latter half's batches. */
function paced(queues, durationMs) {
  const clock = { nowMs: 0 };
  const [pacer, inFlight, batches] = [new BatchPacer(queues, clock, 1), [], []];
  for (let step = 0, lastMs = 0; step < 400_000; step++) {
    const nowMs = (clock.nowMs = step * STEP_MS);
    while (inFlight[0]?.endMs <= nowMs) pacer.ended({ closedMs: inFlight.shift().startMs, computedMs: nowMs });
    if (!pacer.mayStart(inFlight.length)) continue;
    const batch = { startMs: nowMs, endMs: nowMs + durationMs(inFlight.length, nowMs), waitMs: nowMs - lastMs };
    batches.push({ ...batch, inFlight: inFlight.push(batch) });
    pacer.started();
    lastMs = nowMs;
  }
  return batches.slice(batches.length >> 1);
}

const meanOf = (values) => values.reduce((sum, value) => sum + value) / values.length;
const latencyOf = (batches) => meanOf(batches.map(({ startMs, endMs, waitMs }) => endMs - startMs + waitMs / 2));

test('where batches do not hinder each other, many overlap, and never more than there are queues', () => {
  const batches = paced(8, () => 0.2);
  expect(latencyOf(batches)).toBeLessThan(0.2 * 1.15);
  expect(Math.max(...batches.map(({ inFlight }) => inFlight))).toBeLessThanOrEqual(8);
});

test('where a third batch slows the others down, it keeps to about two', () => {
  const batches = paced(8, (others) => 0.2 + 0.15 * Math.max(0, others - 2));
  expect(meanOf(batches.map(({ inFlight }) => inFlight))).toBeLessThan(3.2);
  expect(latencyOf(batches)).toBeLessThan(0.27);
});

test('with one queue, a batch starts as the last one ends', () => {
  const batches = paced(1, () => 0.2);
  expect(new Set(batches.map(({ inFlight }) => inFlight))).toEqual(new Set([1]));
  expect(meanOf(batches.map(({ waitMs }) => waitMs))).toBeCloseTo(0.2, 2);
});

test('after a stall of the computer, batches are as close as before', () => {
  const batches = paced(8, (_, nowMs) => (nowMs > 600 && nowMs < 600.1 ? 30 : 0.2));
  const after = batches.filter(({ startMs }) => startMs > 631 && startMs < 635);
  expect(Math.max(...after.map(({ waitMs }) => waitMs))).toBeLessThan(0.1);
});

test('a backlog is split while a queue is free and its events can be in time', () => {
  const pacer = new BatchPacer(8, { nowMs: 10 }, 1);
  pacer.ended({ closedMs: 0, computedMs: 0.2 });
  const batchOf = (...arrivalsMs) => ({ arrivalRuns: 2, runArrivalMs: arrivalsMs, oldestArrivalMs: arrivalsMs[0] });
  expect(pacer.mustSplit(batchOf(9.6, 9.8), 7)).toBe(true);
  expect(pacer.mustSplit(batchOf(9.6, 9.65), 7)).toBe(false);
  expect(pacer.mustSplit(batchOf(9.6, 9.8), 8)).toBe(false);
  expect(pacer.mustSplit(batchOf(8.9, 9.8), 7)).toBe(false);
});
