import { Random } from '../main/simulation/random.js';
import { type Benchmark, timeRuns } from './measure.js';
import { FRAME_BYTES, packedFramesPipeline, PITCH_MM, PLANE_HITS, PLANE_Z_MM, RESULT } from './packed-frames.js';

const CANDIDATES_PER_FRAME = PLANE_HITS ** PLANE_Z_MM.length;
const MATRIX = [32, 40];
const CHECKED_FRAMES = 64;

export const exhaustiveBenchmark: Benchmark = {
  description: 'Straight-line fits of all combinations, 4 planes × 8 hits, 2 bytes a hit',
  async run(backend, isFast) {
    const [batchEvents, batches] = isFast ? [2 ** 16, 128] : [256, 4];
    const random = new Random(1);
    const packets = Array.from({ length: batches }, () => randomFrames(random, batchEvents));
    // One frame of each batch is kept, and checked once the clock has stopped.
    const kept: { frame: Uint8Array; result: Uint32Array }[] = [];
    const rates = await timeRuns(
      { pipeline: packedFramesPipeline, backend, packets, batchEvents },
      (trigger) => trigger.status().events * CANDIDATES_PER_FRAME,
      (_, results) => {
        const frame = kept.length % batchEvents;
        const bytes = packets[kept.length % batches].subarray(FRAME_BYTES * frame, FRAME_BYTES * (frame + 1));
        kept.push({ frame: bytes, result: results.slice(RESULT.size * frame, RESULT.size * (frame + 1)) });
      },
    );
    const checked = kept.slice(-CHECKED_FRAMES);
    for (const { frame, result } of checked) {
      const all = Array.from({ length: CANDIDATES_PER_FRAME }, (_, serial) => textbookChi2(frame, serial));
      if (all[result[RESULT.serial]] > Math.min(...all) + 0.01) throw new Error('A combination found is not the best');
    }
    return { unit: 'candidates/s', rates, check: `${checked.length} frames agree with a textbook fit` };
  },
};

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
