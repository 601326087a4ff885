import { histogramOffsets } from '../common/histograms/histogram.js';
import { eventCount } from '../main/pipelines/rich/building/event-reader.js';
import { DETAIL, FOUND, RING, workingWords } from '../main/pipelines/rich/layout.js';
import { richPipeline } from '../main/pipelines/rich/pipeline.js';
import { ringCountOf } from '../main/pipelines/rich/results.js';
import { type Backend, isGpuKernelBackend } from '../main/dataplane/backends/backend.js';
import { axesTable } from '../main/dataplane/histogram-filler.js';
import { againstCuda, runBaseline } from './cuda/baselines.js';
import { type Benchmark, repeated, timeRuns } from './measure.js';
import { smallBatchTimes } from './rich-latency.js';
import { countChecked, RICH_SETTINGS, richTrigger, signalPackets, threeRingShare } from './rich-work.js';

const PACKET_EVENTS = 256;
const SIZES = {
  fast: { packets: 16, laps: 256, batchEvents: 24_576 },
  slow: { packets: 2, laps: 1, batchEvents: 256 },
};
/** Rounding decides between seeds that are nearly as good, so a few events differ. */
const AGREEMENT = { toleranceMm: 1, minShare: 0.98 };

const realsOf = (words: Uint32Array): Float32Array => new Float32Array(words.buffer, words.byteOffset, words.length);

/** The share of a batch's events in which the back end finds the rings of these `FOUND` records. */
async function shareAgreeing(backend: Backend, input: Uint32Array, found: Uint32Array): Promise<number> {
  const pipeline = richPipeline({ settings: RICH_SETTINGS });
  await backend.load(pipeline, new Float64Array(histogramOffsets(pipeline.histograms).length));
  const events = eventCount(input);
  const { scratchWords, resultWords } = workingWords(events, events);
  const results = new Uint32Array(resultWords);
  await backend.run({ input, scratchWords, results });
  const [own, other] = [realsOf(results), realsOf(found)];
  let agreeing = 0;
  for (let event = 0; event < events; event++) {
    const rings = ringCountOf(results[event]);
    const [ownAt, otherAt] = [events + DETAIL.size * event + DETAIL.rings, FOUND.size * event + FOUND.rings];
    const isNear = (ring: number, twin: number): boolean =>
      [RING.x, RING.y, RING.radius].every((field) => {
        const gapMm = own[ownAt + RING.size * ring + field] - other[otherAt + RING.size * twin + field];
        return Math.abs(gapMm) < AGREEMENT.toleranceMm;
      });
    const numbers = Array.from({ length: rings }, (_, ring) => ring);
    const isMatched = numbers.every((ring) => numbers.some((twin) => isNear(ring, twin)));
    agreeing += Number(isMatched && rings === ringCountOf(found[FOUND.size * event + FOUND.counts]));
  }
  return agreeing / events;
}

export const richBenchmark: Benchmark = {
  description: 'Default ring finder and kinematic fit on accepted K⁺ → π⁻μ⁺μ⁺ decays, 31 hits an event',
  async run(backend, isFast, seed) {
    const { packets: distinct, laps, batchEvents } = SIZES[isFast ? 'fast' : 'slow'];
    const packets = repeated(signalPackets(seed, distinct, PACKET_EVENTS), laps);
    const pipeline = richTrigger();
    let share = 0;
    const { rates, profile, batch } = await timeRuns({ pipeline, backend, packets, batchEvents }, (trigger) => {
      share = threeRingShare(trigger);
      return countChecked(trigger);
    });
    const check = `three rings in ${(100 * share).toFixed(1)} % of the events`;
    const beside = isGpuKernelBackend(backend) ? await smallBatchTimes(backend, isFast, seed) : [];
    const { input } = batch;
    const { conditions } = pipeline.createGpuProgram();
    const axes = Float32Array.from(axesTable(pipeline.histograms));
    const cuda = isFast ? runBaseline('rings', { input, conditions, axes }) : undefined;
    if (!cuda) return { unit: 'events/s', rates, profile, beside, check };

    const agreeing = await shareAgreeing(backend, input, cuda.results);
    if (agreeing < AGREEMENT.minShare) throw new Error(`CUDA finds the same rings in only ${agreeing} of the events`);
    return {
      unit: 'events/s',
      rates,
      profile,
      beside: [...againstCuda(cuda, eventCount(input), 'events/s', profile.kernelNs.find_rings), ...beside],
      check: `${check}; CUDA finds the same rings in ${(100 * agreeing).toFixed(2)} %`,
    };
  },
};
