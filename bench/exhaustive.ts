import { Random } from '../main/simulation/random.js';
import { againstCuda, runBaseline } from './cuda/baselines.js';
import { type Benchmark, repeated, timeRuns } from './measure.js';
import {
  FRAME_BYTES,
  framesOf,
  packedFramesPipeline,
  PITCH_MM,
  PLANE_HITS,
  PLANE_Z_MM,
  RESULT,
} from './packed-frames.js';

const CANDIDATES_PER_FRAME = PLANE_HITS ** PLANE_Z_MM.length;
const MATRIX = [32, 40];
const CHECKED_FRAMES = 8;
const SIZES = {
  fast: { packetFrames: 2 ** 14, laps: 256, batchEvents: 2 ** 18 },
  slow: { packetFrames: 64, laps: 2, batchEvents: 64 },
};

export const exhaustiveBenchmark: Benchmark = {
  description: 'Straight-line fits of all combinations, 4 planes × 8 hits, 2 bytes a hit',
  async run(backend, isFast, seed) {
    const { packetFrames, laps, batchEvents } = SIZES[isFast ? 'fast' : 'slow'];
    const random = new Random(seed);
    const packets = repeated([randomFrames(random, packetFrames)], laps);
    // One frame of each batch is kept, and checked once the clock has stopped.
    const kept: Fitted[] = [];
    const keep = (input: Uint32Array, results: Uint32Array): void => void kept.push(anyFrame(random, input, results));
    const pipeline = packedFramesPipeline;
    const { rates, profile, batch } = await timeRuns(
      { pipeline, backend, packets, batchEvents },
      (trigger) => trigger.decidedEvents * CANDIDATES_PER_FRAME,
      keep,
    );
    const checked = kept.slice(-CHECKED_FRAMES);
    const { input } = batch;
    const { conditions } = pipeline.createGpuProgram();
    const cuda = isFast ? runBaseline('exhaustive', { input, conditions }) : undefined;
    if (cuda) checked.push(...Array.from({ length: CHECKED_FRAMES }, () => anyFrame(random, input, cuda.results)));
    for (const { frame, best } of checked) {
      const all = Array.from({ length: CANDIDATES_PER_FRAME }, (_, serial) => textbookChi2(frame, serial));
      if (!(all[best] <= Math.min(...all) + 0.01)) throw new Error('A combination found is not the best');
    }
    const unit = 'candidates/s';
    const beside = cuda && againstCuda(cuda, batchEvents * CANDIDATES_PER_FRAME, unit, profile.kernelNs.fit_frames);
    return { unit, rates, profile, beside, check: `${checked.length} frames agree with a textbook fit` };
  },
};

interface Fitted {
  frame: Uint8Array;
  best: number;
}

function anyFrame(random: Random, input: Uint32Array, results: Uint32Array): Fitted {
  const index = random.integer(results.length / RESULT.size);
  const frame = framesOf(input).slice(FRAME_BYTES * index, FRAME_BYTES * (index + 1));
  return { frame, best: results[RESULT.size * index + RESULT.serial] };
}

function randomFrames(random: Random, frames: number): Uint8Array {
  const bytes = new Uint8Array(FRAME_BYTES * frames);
  for (let at = 0; at < bytes.length; at += 2) {
    const pixel = Math.floor(random.uniform() * MATRIX[0] * MATRIX[1]);
    bytes[at] = pixel % MATRIX[0];
    bytes[at + 1] = pixel / MATRIX[0];
  }
  return bytes;
}

function textbookChi2(frame: Uint8Array, serial: number): number {
  const planes = PLANE_Z_MM.length;
  const centred = (values: number[]): number[] =>
    values.map((value) => value - values.reduce((a, b) => a + b) / planes);
  const dot = (a: number[], b: number[]): number => a.reduce((sum, value, at) => sum + value * b[at], 0);
  const z = centred(PLANE_Z_MM);
  const hits = z.map(
    (_, plane) => plane * PLANE_HITS + (Math.floor(serial / PLANE_HITS ** (planes - 1 - plane)) % PLANE_HITS),
  );
  return PITCH_MM.reduce((chi2, _, axis) => {
    const pixels = centred(hits.map((hit) => frame[2 * hit + axis]));
    return chi2 + 12 * (dot(pixels, pixels) - dot(pixels, z) ** 2 / dot(z, z));
  }, 0);
}
