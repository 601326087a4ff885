import { availableParallelism } from 'node:os';
import { richLiveSchema } from '../../../common/rich/rich-live.js';
import type { Setup } from '../../../common/setup/setup.js';
import type { SimulationSetup } from '../../../common/setup/simulation.js';
import { channelMapOf } from '../../pipelines/rich/definition.js';
import { Thread } from '../../runtime/thread.js';
import { simulationSettingsOf } from '../settings.js';
import type { BeamEvent, BeamOptions } from './beam-events.js';
import { eventsOf, generatePart, type PoolPart } from './pool-part.js';

const PART_EVENTS = 4096;
/** Enough to hold the slow events that decide a 99.9th percentile, many times over. */
const FULL_POOL_EVENTS = 50 * PART_EVENTS;
/** A slower beam gets a smaller pool, which is ready sooner. */
const POOL_SPAN_S = 0.25;
const MAX_THREADS = 10;

function poolSizeOf({ poolEvents, beamRateHz }: SimulationSetup): number {
  return poolEvents ?? Math.max(PART_EVENTS, Math.min(FULL_POOL_EVENTS, Math.ceil(POOL_SPAN_S * beamRateHz)));
}

export function poolSettingsOf(setup: Setup): unknown {
  const simulation = simulationSettingsOf(setup);
  return [simulation.seed, simulation.decays, simulation.fineTime, poolSizeOf(simulation)];
}

async function generatePool(options: BeamOptions, events: number): Promise<PoolPart[]> {
  if (events <= PART_EVENTS) return [generatePart(options, 0, events)];
  const parts = new Array<PoolPart>(Math.ceil(events / PART_EVENTS));
  const threads = Array.from(
    { length: Math.min(parts.length, availableParallelism(), MAX_THREADS) },
    () => new Thread<{ generatePart: typeof generatePart }>('main/simulation/rich/pool-part.worker.js'),
  );
  let next = 0;
  const work = async (thread: (typeof threads)[number]): Promise<void> => {
    for (let part = next++; part < parts.length; part = next++) {
      parts[part] = await thread.call(
        'generatePart',
        options,
        part,
        Math.min(PART_EVENTS, events - part * PART_EVENTS),
      );
    }
  };
  try {
    await Promise.all(threads.map(work));
    return parts;
  } finally {
    await Promise.all(threads.map((thread) => thread.terminate()));
  }
}

/** Generating takes far longer than sending, so a setup's boards send these events over and over, with new timestamps. */
export function eventPoolOf(setup: Setup): Promise<PoolPart[]> {
  const simulation = simulationSettingsOf(setup);
  const { seed, decays } = simulation;
  const settings = richLiveSchema.parse(setup.pipeline.settings);
  return generatePool({ seed, decays, settings, channelMap: channelMapOf(settings, setup) }, poolSizeOf(simulation));
}

/** For benchmarks: the events that emulated boards send at a high rate, in their order. */
export async function poolEvents(options: Partial<BeamOptions> = {}, count = FULL_POOL_EVENTS): Promise<BeamEvent[]> {
  return [...eventsOf(await generatePool({ seed: 1, decays: 'three-track', ...options }, count))];
}
