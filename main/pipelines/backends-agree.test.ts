import { afterAll, beforeAll, expect, test } from 'vitest';
import type { HistogramSet } from '../../common/histograms/histogram.js';
import { richSettingsSchema, ringFinderSchema, THESIS_CUTS } from '../../common/rich/rich.js';
import { sum } from '../../common/statistics/sum.js';
import { telescopeSettingsSchema } from '../../common/telescope/telescope.js';
import { reconstructEvents } from '../analysis/rich/reconstruct.js';
import { runPass } from '../analysis/runner.js';
import type { Backend } from '../dataplane/backends/backend.js';
import { openBackend } from '../dataplane/backends/open-backend.js';
import type { Pipeline } from '../dataplane/pipeline.js';
import { hodoscopeEvent } from '../simulation/chod/hodoscope.js';
import { Random } from '../simulation/random.js';
import { KaonGenerator } from '../simulation/rich/generator.js';
import { correctionsFromGeometry } from './chod/corrections.js';
import { chodPipeline } from './chod/pipeline.js';
import { pipelineKinds } from './definitions.js';
import { adcEvents, CUTS, packetsOf } from './hit-count/hit-count.fixture.js';
import { hitCountPipeline } from './hit-count/pipeline.js';
import { TelescopePipeline } from './telescope/pipeline.js';
import { readTracks } from './telescope/results.js';
import { IS_LONG, simulate, telescope } from './telescope/telescope.fixture.js';
import { pixelVeloPipeline } from './velo/pixels/pipeline.js';
import { veloResults } from './velo/results.js';
import { fastVeloPipeline } from './velo/strips/pipeline.js';
import { simulated } from './velo/velo.fixture.js';

interface Outcome {
  results: unknown[];
  histograms: HistogramSet;
  /** The one that the work ended on. */
  backend: Backend;
}

interface Sample {
  kind: string;
  variant?: string;
  /** Its kernels use whole numbers only, so nothing lies at a cut's edge. */
  isExact?: boolean;
  run: (backend: Backend) => Promise<Outcome>;
}

type Reader = (input: Uint32Array, results: Uint32Array) => Iterable<unknown>;

async function outcomeOf(
  backend: Backend,
  pipeline: Pipeline,
  source: Uint8Array[],
  batchEvents: number,
  read: Reader,
): Promise<Outcome> {
  const results: unknown[] = [];
  const settings = { batchEvents, batchTimerMs: 60_000 };
  const onResults = (input: Uint32Array, words: Uint32Array): void => void results.push(...read(input, words));
  const trigger = await runPass({ pipeline, source }, { backend, settings, onResults });
  return { results, histograms: trigger.histograms, backend: trigger.backend };
}

const wordsOf: Reader = (_, results) => results;

const telescopeSample = (finder: 'road' | 'exhaustive'): Sample => ({
  kind: 'telescope',
  variant: finder,
  async run(backend) {
    // With planes exactly in line, or with a trigger's time for every hit, residuals would lie on the edges of bins.
    const planes = [0, 1, 2, 3].map((at) => ({
      isDut: at === 2,
      positionMm: [0.0137 * at ** 2, -0.0071 * at ** 3, 25 * at + at ** 2],
      orientationRad: [0, 0, 0.013 * (at + 1)],
    }));
    const { geometry, timing, packets } = simulate(telescope(planes), { particles: 60, timing: 'triggerless' });
    const settings = telescopeSettingsSchema.parse({ momentumGeV: 5, finder });
    const pipeline = new TelescopePipeline({ geometry, timing, settings, keepTracks: true });
    return outcomeOf(backend, pipeline, packets, 40, (input, results) =>
      [...readTracks(pipeline.model, input, results)].sort((one, other) => one.time - other.time),
    );
  },
});

const richSample = (finder: string): Sample => ({
  kind: 'rich',
  variant: finder,
  async run(backend) {
    const generator = new KaonGenerator({ seed: 3 });
    const events = Array.from({ length: finder.startsWith('histogram') ? 6 : 24 }, (_, event) =>
      event % 3 ? generator.next('signal', 'accepted') : generator.next('threePions', 'geometrical'),
    );
    const cuts = finder === 'almagest' && THESIS_CUTS;
    const settings = richSettingsSchema.parse({ finder, gridCells: 16, trigger: 'level0-then-rings', ...cuts });
    const results: unknown[] = [];
    // A fit that is far from its cut need not converge alike.
    const capped = (chi2: number | null): number | null => chi2 && Math.min(chi2, 100);
    const { histograms, backend: last } = await reconstructEvents(
      events,
      { settings, backend, batchEvents: 16 },
      (result) =>
        results.push({ ...result, signalChi2: capped(result.signalChi2), threePionChi2: capped(result.threePionChi2) }),
    );
    return { results, histograms, backend: last };
  },
});

const veloSample = (kind: string, createPipeline: () => Pipeline, sensors: string): Sample => ({
  kind,
  run(backend) {
    const packets = simulated(3, { sensors, pileUp: 1 }).map(({ packet }) => packet);
    return outcomeOf(backend, createPipeline(), packets, 2, (input, results) =>
      [...veloResults(input, results)].flatMap(({ tracks, ...event }) => [event, ...tracks]),
    );
  },
});

const SAMPLES: Sample[] = [
  telescopeSample('road'),
  // A software driver takes seconds to compile each of them.
  ...(IS_LONG ? [telescopeSample('exhaustive')] : []),
  ...ringFinderSchema.options.map(richSample),
  {
    kind: 'hit-count',
    isExact: true,
    run: (backend) => outcomeOf(backend, hitCountPipeline(CUTS), packetsOf(adcEvents(500), 50), 200, wordsOf),
  },
  {
    kind: 'chod',
    isExact: true,
    run(backend) {
      const random = new Random(1);
      const events = Array.from({ length: 500 }, (_, id) => ({
        id,
        hits: hodoscopeEvent(random, { slabWidthMm: 35, lightDelayNs: 6.5 }).hits,
      }));
      const corrections = correctionsFromGeometry(35, 1000 / 6.5);
      const pipeline = chodPipeline({ corrections, windowNs: 1.2, minCrossings: 2 });
      return outcomeOf(backend, pipeline, packetsOf(events, 50), 200, wordsOf);
    },
  },
  veloSample('velo', pixelVeloPipeline, 'pixels'),
  veloSample('fast-velo', fastVeloPipeline, 'strips'),
];

/** Matches the same structure, with whole numbers equal and other numbers as near as float32 brings them. */
function near(value: unknown): unknown {
  if (typeof value === 'number') {
    const tolerance = 0.01 + (Number.isInteger(value) ? 0 : 0.002 * Math.abs(value));
    return expect.toSatisfy((other) => Math.abs(other - value) <= tolerance, `near ${value}`);
  }
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return value;
  if (Array.isArray(value)) return value.map(near);
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, near(part)]));
}

/** The histograms in which more entries lie elsewhere than the edges of bins account for. */
function differingHistograms(found: HistogramSet, expected: HistogramSet, isExact: boolean): string[] {
  return expected.specs.flatMap(({ id }) => {
    const [ours, theirs] = [[...found.get(id).bins], [...expected.get(id).bins]];
    const entries = sum(theirs);
    const moved = sum(theirs.map((count, bin) => Math.abs(count - ours[bin]))) / 2;
    const isAlike = sum(ours) === entries && moved <= (isExact ? 0 : Math.ceil(0.02 * entries));
    return isAlike ? [] : `${id}: ${sum(ours)} entries for ${entries}, ${moved} of them elsewhere`;
  });
}

const backends: Backend[] = [];
beforeAll(async () => {
  const choices = ['cpu', 'gpu', ...(process.platform === 'linux' ? ['vulkan' as const] : [])] as const;
  for (const choice of choices) backends.push(await openBackend(choice));
});
afterAll(() => backends.forEach((backend) => backend.dispose()));

test('every pipeline has a sample here', () => {
  expect([...new Set(SAMPLES.map(({ kind }) => kind))].sort()).toEqual(pipelineKinds().sort());
});

test.runIf(process.platform === 'linux')('the samples go through both WebGPU and Vulkan', () => {
  expect(backends.map(({ identity }) => identity.api)).toEqual([undefined, 'webgpu', 'vulkan']);
});

test.each(SAMPLES.map((sample) => [[sample.kind, sample.variant ?? []].flat().join(', '), sample] as const))(
  '%s: Vulkan and WebGPU agree with the CPU',
  async (_, { run, isExact = false }) => {
    const [cpu, ...gpus] = backends;
    const expected = await run(cpu);
    expect(expected.results.length).toBeGreaterThan(5);
    expect(expected.histograms.sums.some((count) => count > 0)).toBe(true);
    for (const gpu of gpus) {
      const { api } = gpu.identity;
      const { results, histograms, backend } = await run(gpu);
      // A lost GPU would otherwise pass on the CPU.
      expect(backend.identity).toEqual(gpu.identity);
      expect(results, api).toEqual(near(expected.results));
      expect(differingHistograms(histograms, expected.histograms, isExact), api).toEqual([]);
    }
  },
);
