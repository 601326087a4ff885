import { histogramOffsets } from '../common/histogram.js';
import { richSettingsSchema } from '../common/rich.js';
import { eventPackets } from '../main/pipelines/rich/building/event-packet.js';
import { eventCount } from '../main/pipelines/rich/building/event-reader.js';
import { workingWords } from '../main/pipelines/rich/layout.js';
import { richPipeline } from '../main/pipelines/rich/pipeline.js';
import { KaonGenerator } from '../main/simulation/na62/generator.js';
import type { Backend } from '../main/trigger/backend.js';
import { nowMs } from '../main/trigger/clock.js';
import type { Pipeline } from '../main/trigger/pipeline.js';
import { type Benchmark, timeRuns } from './measure.js';

const LIVE_BATCH_EVENTS = 1024;
const EXTRA_REPEATS = 20;
/** Well below what the finder reaches, and far above what a broken one does. */
const MIN_THREE_RING_SHARE = 0.9;

/** The shortest of five round trips of one batch, with the pass at `repeated` run this many more times. */
async function tripMs(
  backend: Backend,
  pipeline: Pipeline,
  input: Uint32Array,
  repeated: number,
  extra: number,
): Promise<number> {
  const program = pipeline.createGpuProgram();
  const passes = program.passes.flatMap((pass, index) =>
    Array.from({ length: index === repeated ? 1 + extra : 1 }, () => pass),
  );
  const totals = new Float64Array(histogramOffsets(pipeline.histograms).length);
  await backend.load({ ...pipeline, createGpuProgram: () => ({ ...program, passes }) }, totals);
  const { scratchWords, resultWords } = workingWords(eventCount(input), 0);
  const results = new Uint32Array(resultWords);
  let shortestMs = Infinity;
  for (let trip = 0; trip < 5; trip++) {
    const startMs = nowMs();
    await backend.run({ input, scratchWords, results });
    shortestMs = Math.min(shortestMs, nowMs() - startMs);
  }
  await backend.drain();
  return shortestMs;
}

/** Each pass's time without copies: what repeating it adds to a round trip. */
async function kernelTimes(backend: Backend, pipeline: Pipeline, input: Uint32Array): Promise<string> {
  const plainMs = await tripMs(backend, pipeline, input, 0, 0);
  const times: string[] = [];
  for (const [index, { entryPoint }] of pipeline.createGpuProgram().passes.entries()) {
    const passMs = ((await tripMs(backend, pipeline, input, index, EXTRA_REPEATS)) - plainMs) / EXTRA_REPEATS;
    times.push(`${entryPoint} ${((1e6 * passMs) / eventCount(input)).toFixed(1)}`);
  }
  return `kernel ns per event in batches of ${eventCount(input)}: ${times.join(', ')}`;
}

export const richBenchmark: Benchmark = {
  description: 'Default ring finder and kinematic fit on accepted K⁺ → π⁻μ⁺μ⁺ decays, 31 hits an event',
  async run(backend, isFast) {
    const generator = new KaonGenerator({ seed: 1 });
    const batchEvents = isFast ? 2 ** 14 : LIVE_BATCH_EVENTS;
    const events = Array.from({ length: 2 * batchEvents }, () => generator.next('signal', 'accepted'));
    const packets = Array.from({ length: isFast ? 16 : 1 }, () => 0).flatMap(() => [...eventPackets(events)]);
    const pipeline = richPipeline({ settings: richSettingsSchema.parse({}), detailedEvents: 0 });
    let threeRingShare = 0;
    const rates = await timeRuns({ pipeline, backend, packets, batchEvents }, ({ histograms, decidedEvents }) => {
      threeRingShare = histograms.get('ring-counts').bins[3] / decidedEvents;
      if (threeRingShare < MIN_THREE_RING_SHARE)
        throw new Error(`Only ${threeRingShare} of the events have three rings`);
      return decidedEvents;
    });

    const checks = [`three rings in ${(100 * threeRingShare).toFixed(1)} % of the events`];
    for (const size of isFast ? [batchEvents, LIVE_BATCH_EVENTS] : []) {
      let batch = new Uint32Array(0);
      const work = { pipeline, backend, packets: [...eventPackets(events.slice(0, size))], batchEvents: size };
      await timeRuns(
        work,
        () => 0,
        (input) => (batch = input.slice()),
      );
      checks.push(await kernelTimes(backend, pipeline, batch));
    }
    return { unit: 'events/s', rates, check: checks.join(';\n  ') };
  },
};
