import type { BatchWork, GpuKernelBackend } from '../main/dataplane/backends/backend.js';
import { eventPackets } from '../main/pipelines/rich/building/event-packet.js';
import { workingWords } from '../main/pipelines/rich/layout.js';
import { beamEvents } from '../main/simulation/rich/beam-events.js';
import { median, type SideFigure, timeRun } from './measure.js';
import { passTimesNs, raiseClock, totalNs } from './profile.js';
import { lowLatencyRichTrigger } from './rich-work.js';

/** 1000 events are 100 µs of a beam of 10 MHz. */
const SIZES = { fast: { batches: 15, batchEvents: 1000 }, slow: { batches: 1, batchEvents: 100 } };

/** How long all passes of a level-0 trigger's batch take, crowded events included. Nothing without timestamp queries. */
export async function smallBatchTimes(backend: GpuKernelBackend, isFast: boolean, seed: number): Promise<SideFigure[]> {
  const { batches, batchEvents } = SIZES[isFast ? 'fast' : 'slow'];
  const packets = [...eventPackets(beamEvents({ seed, decays: 'three-track' }, batches * batchEvents))];
  const { scratchWords } = workingWords(batchEvents, 0);
  const built: BatchWork[] = [];
  await timeRun(
    { pipeline: lowLatencyRichTrigger(), backend, packets, batchEvents },
    ({ decidedEvents }) => decidedEvents,
    (input, results) => built.push({ input: input.slice(), scratchWords, results: results.slice() }),
  );
  await raiseClock(backend, built[0]);
  const timesS: number[] = [];
  for (const batch of built) timesS.push(totalNs(await passTimesNs(backend, batch)) / 1e9);
  if (timesS.includes(0)) return [];
  return [
    { label: `kernels of ${batchEvents} events with pile-up, median`, value: median(timesS), unit: 's' },
    { label: `longest of ${batches}`, value: Math.max(...timesS), unit: 's' },
  ];
}
