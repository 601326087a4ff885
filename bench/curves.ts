import { type Curve, type Figure, rangeAbove } from '../common/plots/figure.js';
import { triggerFor } from '../main/analysis/runner.js';
import type { Backend } from '../main/dataplane/backends/backend.js';
import { nowMs } from '../main/runtime/clock.js';
import { type Benchmark, failOnAlarm, type Plot, repeated, timeRun } from './measure.js';
import { PacedSource } from './paced-source.js';
import { countChecked, richTrigger, RING_CHECK, signalPackets } from './rich-work.js';

const DISTINCT_EVENTS = 512;
const POINT_MS = 150;
const NO_TIMER_MS = 60_000;

/** Each sweep holds the other's quantity at `batchEvents` or `rateHz`. */
const SWEEPS = {
  fast: {
    packetEvents: 32,
    timerMs: 0.1,
    batchEvents: 4096,
    batchSizes: [64, 256, 1024, 4096, 16_384],
    rateHz: 1e6,
    ratesHz: [1e5, 3e5, 1e6, 3e6, 6e6, 1e7],
  },
  slow: {
    packetEvents: 4,
    timerMs: 5,
    batchEvents: 256,
    batchSizes: [4, 16, 64, 256],
    rateHz: 3000,
    ratesHz: [1000, 3000, 10_000, 30_000],
  },
};

interface Point {
  rateHz: number;
  p50Ms: number;
  p99Ms: number;
}

type Series = Pick<Curve, 'label' | 'colour' | 'dashed'> & { y: number[] };

function plotOf(name: string, title: string, axes: { x: string; y: string }, x: number[], series: Series[]): Plot {
  const values = series.flatMap(({ y }) => y);
  const figure: Figure = {
    x: { title: axes.x, range: [x[0] / 1.5, 1.5 * x[x.length - 1]], log: true },
    y: { title: axes.y, range: rangeAbove(values, true), log: true },
    curves: series.map((curve) => ({ ...curve, shape: 'joined-points', x })),
    facts: [],
    readOut: () => '',
  };
  return { name, title, figure };
}

async function takePoint(
  backend: Backend,
  source: PacedSource,
  batching: { batchEvents: number; batchTimerMs: number },
): Promise<Point> {
  const settings = { ...batching, lowLatency: true };
  const trigger = triggerFor({ pipeline: richTrigger(), source }, { backend, settings, onAlarm: failOnAlarm });
  await trigger.prepare();
  const startMs = nowMs();
  await trigger.run();
  const rateHz = (1000 * countChecked(trigger)) / (nowMs() - startMs);
  const { p50Ms, p99Ms } = trigger.status().latency.total;
  return { rateHz, p50Ms, p99Ms };
}

export const curvesBenchmark: Benchmark = {
  description:
    'The RICH trigger against batch size and rate, with and without the timer; the figure is the best size’s',
  async run(backend, isFast, seed) {
    const { packetEvents, timerMs, batchEvents, batchSizes, rateHz, ratesHz } = SWEEPS[isFast ? 'fast' : 'slow'];
    const pool = signalPackets(seed, DISTINCT_EVENTS / packetEvents, packetEvents);
    const peakRates: number[] = [];
    // The first is to warm up.
    for (const size of [batchEvents, ...batchSizes]) {
      const packets = repeated(pool, isFast ? Math.min(size, 2048) : 2);
      peakRates.push(await timeRun({ pipeline: richTrigger(), backend, packets, batchEvents: size }, countChecked));
    }
    peakRates.shift();

    const timers = [
      { label: `Timer ${timerMs} ms`, batchTimerMs: timerMs },
      { label: 'No timer', batchTimerMs: NO_TIMER_MS },
    ];
    const sweep = async (steps: { size: number; offeredHz: number }[]): Promise<Point[][]> => {
      const points = timers.map((): Point[] => []);
      for (const { size, offeredHz } of steps) {
        const packets = Math.ceil(Math.max(DISTINCT_EVENTS, (offeredHz * POINT_MS) / 1000) / packetEvents);
        for (const [index, { batchTimerMs }] of timers.entries()) {
          const source = new PacedSource(pool, packets, (1000 * packetEvents) / offeredHz);
          points[index].push(await takePoint(backend, source, { batchEvents: size, batchTimerMs }));
        }
      }
      return points;
    };
    const bySize = await sweep(batchSizes.map((size) => ({ size, offeredHz: rateHz })));
    const byRate = await sweep(ratesHz.map((offeredHz) => ({ size: batchEvents, offeredHz })));

    const latencies = (points: Point[][]): Series[] =>
      timers.flatMap(({ label }, index) => [
        { label: `${label}, p50`, colour: 2 * index, y: points[index].map(({ p50Ms }) => p50Ms) },
        { label: `${label}, p99`, colour: 2 * index + 1, dashed: true, y: points[index].map(({ p99Ms }) => p99Ms) },
      ]);
    const throughputs = timers.map(({ label }, colour) => ({
      label,
      colour,
      y: byRate[colour].map((point) => point.rateHz),
    }));
    const [size, rate] = ['Batch size (events)', 'Offered rate (events/s)'];
    const [latency, throughput] = ['Latency (ms)', 'Throughput (events/s)'];
    const [atRate, atSize] = [`at ${rateHz / 1000} kHz`, `in batches of up to ${batchEvents}`];
    const plots = [
      plotOf('throughput-by-batch', 'Highest throughput', { x: size, y: throughput }, batchSizes, [
        { label: 'Full batches', colour: 0, y: peakRates },
      ]),
      plotOf('latency-by-batch', `Latency ${atRate}`, { x: size, y: latency }, batchSizes, latencies(bySize)),
      plotOf('throughput-by-rate', `Throughput ${atSize}`, { x: rate, y: throughput }, ratesHz, throughputs),
      plotOf('latency-by-rate', `Latency ${atSize}`, { x: rate, y: latency }, ratesHz, latencies(byRate)),
    ];
    return { unit: 'events/s', rates: [Math.max(...peakRates)], check: RING_CHECK, plots };
  },
};
