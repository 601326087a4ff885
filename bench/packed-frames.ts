import { ExhaustiveSearch } from '../main/pipelines/telescope/cpu/exhaustive.js';
import { readShaders, record, wgslConstants } from '../main/dataplane/layout.js';
import type { CpuKernel, EventBuilder, OpenBatch, Pipeline } from '../main/dataplane/pipeline.js';

// Grzesik's telescope at DESY and his frames: 8 hits on each of 4 MuPix7 planes, a byte each for column and row.
export const PLANE_Z_MM = [0, 62, 175, 256];
export const PITCH_MM = [0.103, 0.08];
export const PLANE_HITS = 8;
export const FRAME_BYTES = 2 * PLANE_HITS * PLANE_Z_MM.length;
/** Per frame: the best combination, counted with the last plane fastest, and its χ² as f32. */
export const RESULT = record('serial', 'chi2');

const HEADER_WORDS = 2;
const FRAME_WORDS = FRAME_BYTES / 4;
const WEIGHT = PITCH_MM.map((pitchMm) => 12 / pitchMm ** 2);

/** The telescope's exhaustive search, fed with packed frames in place of clusters. Packets must divide a batch evenly. */
export const packedFramesPipeline: Pipeline = {
  name: 'packed-frames',
  histograms: [],
  maxInputWords: (maxEvents) => HEADER_WORDS + FRAME_WORDS * maxEvents,
  createBuilder,
  createCpuKernel,
  createGpuProgram: () => ({
    code:
      wgslConstants('', { layers: PLANE_Z_MM.length, planeHits: PLANE_HITS, headerWords: HEADER_WORDS }) +
      wgslConstants('RESULT', RESULT) +
      readShaders('telescope/exhaustive', 'bench/packed-frames'),
    conditions: new Uint32Array(Float32Array.from([...PITCH_MM, ...WEIGHT, ...PLANE_Z_MM]).buffer),
    passes: [{ entryPoint: 'fit_frames', invocations: [{ word: 0 }, 1] }],
  }),
};

export const framesOf = (input: Uint32Array): Uint8Array =>
  new Uint8Array(input.buffer, input.byteOffset + 4 * HEADER_WORDS, FRAME_BYTES * input[0]);

function createBuilder(): EventBuilder {
  let batch: OpenBatch;
  return {
    open: (opened) => (batch = opened),
    accept({ bytes, arrivalMs }) {
      const words = new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
      batch.words.set(words, HEADER_WORDS + FRAME_WORDS * batch.events);
      batch.addEvents(bytes.length / FRAME_BYTES, arrivalMs);
    },
    get isFull() {
      return batch.events >= batch.maxEvents;
    },
    close() {
      const frames = (batch.words[0] = batch.events);
      return { inputWords: HEADER_WORDS + FRAME_WORDS * frames, scratchWords: 0, resultWords: RESULT.size * frames };
    },
    accounts: () => [],
  };
}

function createCpuKernel(): CpuKernel {
  let bytes: Uint8Array;
  const load = (plane: number, hit: number, point: Float64Array): boolean => {
    point[0] = bytes[2 * hit] * PITCH_MM[0];
    point[1] = bytes[2 * hit + 1] * PITCH_MM[1];
    point[2] = PLANE_Z_MM[plane];
    return true;
  };
  const search = new ExhaustiveSearch(PLANE_Z_MM.length, { load, weight: (_, axis) => WEIGHT[axis] }, 0, 1);
  search.count.fill(PLANE_HITS);
  return (input, results) => {
    bytes = framesOf(input);
    const reals = new Float32Array(results.buffer, results.byteOffset, results.length);
    for (let frame = 0; frame < input[0]; frame++) {
      search.first.forEach((_, plane) => (search.first[plane] = (frame * PLANE_Z_MM.length + plane) * PLANE_HITS));
      reals[RESULT.size * frame + RESULT.chi2] = search.run();
      results[RESULT.size * frame + RESULT.serial] = search.best.reduce(
        (serial, hit) => serial * PLANE_HITS + (hit % PLANE_HITS),
        0,
      );
    }
  };
}
