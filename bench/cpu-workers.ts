import { availableParallelism } from 'node:os';
import { type Benchmark, rateOnWorkers, repeated, type SideFigure, timeRuns } from './measure.js';
import { countChecked, RING_CHECK, richTrigger, signalPackets } from './rich-work.js';

const WORKERS = [2, 4, 8];
const BATCH_EVENTS = 32;
const BATCHES_PER_WORKER = 16;

export const cpuWorkersBenchmark: Benchmark = {
  description: 'The ring finder and fit on the trigger’s thread, and on CPU workers',
  needs: 'cpu',
  async run(backend, _, seed) {
    const pool = signalPackets(seed, BATCHES_PER_WORKER, BATCH_EVENTS);
    const work = { pipeline: richTrigger(), backend, packets: pool, batchEvents: BATCH_EVENTS };
    const { rates } = await timeRuns(work, countChecked);
    const oneRate = await rateOnWorkers(work, 1, countChecked);
    const beside: SideFigure[] = [{ label: '1 worker', value: oneRate, unit: 'events/s' }];
    for (const workers of WORKERS.filter((count) => count <= availableParallelism())) {
      const rate = await rateOnWorkers({ ...work, packets: repeated(pool, workers) }, workers, countChecked);
      beside.push({ label: `${workers} workers`, value: rate / oneRate, unit: '×' });
    }
    return { unit: 'events/s', rates, beside, check: RING_CHECK };
  },
};
