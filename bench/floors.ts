import { randomFillSync } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Backend, Kernels } from '../main/dataplane/backends/backend.js';
import { nowMs } from '../main/runtime/clock.js';
import { readShaders, wgslConstants } from '../main/dataplane/layout.js';
import { runBaseline } from './cuda/baselines.js';
import { type Benchmark, median, type SideFigure, TIMED_RUNS } from './measure.js';

const SAMPLES = 1024;
const UPLOAD = { batchWords: 2 ** 20, distinctBatches: 8, inFlight: 4 };
const TRIP_WORDS = 8192;

/** Next to no work, but its results show that the whole input arrived. */
const SAMPLER: Kernels = {
  name: 'sampler',
  histograms: [],
  createGpuProgram: () => ({
    code: wgslConstants('', { samples: SAMPLES }) + readShaders('bench/sample'),
    conditions: new Uint32Array(1),
    passes: [{ entryPoint: 'sample_input', invocations: [SAMPLES, 1] }],
  }),
  createCpuKernel() {
    throw new Error('The floors are those of a GPU');
  },
};

/** The first word is the length. */
function randomInput(words: number): Uint32Array {
  return randomFillSync(new Uint32Array(words)).fill(words, 0, 1);
}

function checkSamples(input: Uint32Array, results: Uint32Array): void {
  const stride = input.length / SAMPLES;
  for (let sample = 0; sample < SAMPLES; sample++) {
    if (results[sample] !== ~input[stride * (sample + 1) - 1] >>> 0) throw new Error('A word came back changed');
  }
}

/** Dawn reports finished work only when the event loop turns, so it is kept turning, as a trigger does. */
async function whilePolling<Result>(work: Promise<Result>): Promise<Result> {
  let isDone = false;
  const finish = (): boolean => (isDone = true);
  work.then(finish, finish);
  while (!isDone) await nextTurn();
  return work;
}

/** Bytes a second from the host's memory to the GPU's, in each timed run. */
export async function uploadRates(backend: Backend, isFast: boolean): Promise<number[]> {
  await backend.load(SAMPLER, new Float64Array(0));
  const inputs = Array.from({ length: UPLOAD.distinctBatches }, () => randomInput(UPLOAD.batchWords));
  const rates: number[] = [];
  for (let run = 0; run <= TIMED_RUNS; run++) {
    const batches = isFast ? 64 : inputs.length;
    let sent = 0;
    const keepSending = async (): Promise<void> => {
      const results = new Uint32Array(SAMPLES);
      while (sent < batches) {
        const input = inputs[sent++ % inputs.length];
        await backend.run({ input, scratchWords: 0, results });
        checkSamples(input, results);
      }
    };
    const startMs = nowMs();
    await whilePolling(Promise.all(Array.from({ length: UPLOAD.inFlight }, keepSending)));
    rates.push((1000 * batches * inputs[0].byteLength) / (nowMs() - startMs));
  }
  return rates.slice(1);
}

export const uploadBenchmark: Benchmark = {
  description: 'Batches of 4 MB to the GPU, four in flight, with next to no work',
  needs: 'gpu',
  async run(backend, isFast) {
    const rates = await uploadRates(backend, isFast);
    return { unit: 'B/s', rates, check: `${SAMPLES} words of each batch came back right` };
  },
};

function percentiles(who: string, durationsNs: number[]): SideFigure[] {
  const sorted = durationsNs.toSorted((a, b) => a - b);
  return [50, 99, 99.9].map((percent) => ({
    label: `${who}p${percent}`,
    value: sorted[Math.floor((percent / 100) * sorted.length)] / 1e9,
    unit: 's',
  }));
}

export const roundTripBenchmark: Benchmark = {
  description: 'One batch at a time: 32 kB up, one dispatch, 4 kB back',
  needs: 'gpu',
  async run(backend, isFast) {
    await backend.load(SAMPLER, new Float64Array(0));
    const [input, results] = [randomInput(TRIP_WORDS), new Uint32Array(SAMPLES)];
    const runsNs: number[][] = [];
    const travel = async (): Promise<void> => {
      for (let run = 0; run <= TIMED_RUNS; run++) {
        runsNs.push([]);
        for (let trip = 0; trip < (isFast ? 2000 : 20); trip++) {
          input[TRIP_WORDS - 1]++;
          const startMs = nowMs();
          await backend.run({ input, scratchWords: 0, results });
          runsNs[run].push(1e6 * (nowMs() - startMs));
          checkSamples(input, results);
        }
      }
    };
    await whilePolling(travel());
    const timed = runsNs.slice(1);
    const cuda = isFast ? runBaseline('round-trip', { input }) : undefined;
    if (cuda) checkSamples(input, cuda.results);
    return {
      unit: 'trips/s',
      rates: timed.map((durationsNs) => 1e9 / median(durationsNs)),
      check: 'every result came back right',
      beside: [...percentiles('', timed.flat()), ...(cuda ? percentiles('CUDA ', cuda.durationsNs) : [])],
    };
  },
};
