import { SLABS, TICK_NS } from '../../pipelines/chod/layout.js';
import type { Hits } from '../channel-events/feed.js';
import type { Random } from '../random.js';

const SLAB_RESOLUTION_NS = 0.25;
const CROSSING_TIME_NS = 100;

export interface Hodoscope {
  slabWidthMm: number;
  /** Along one metre of slab. */
  lightDelayNs: number;
}

/** One to three particles of one decay. `crossings` are the true ones: horizontal * SLABS + vertical. */
export function hodoscopeEvent(
  random: Random,
  hodoscope: Hodoscope,
): { hits: Hits; crossings: number[]; timeNs: number } {
  const timeNs = CROSSING_TIME_NS + 25 * random.uniform();
  const [hits, crossings]: [Hits, number[]] = [[], []];
  const fire = (channel: number, alongSlabs: number): void => {
    const delayNs = (alongSlabs * hodoscope.slabWidthMm * hodoscope.lightDelayNs) / 1000;
    const adc = Math.round((timeNs + delayNs + SLAB_RESOLUTION_NS * random.gaussian()) / TICK_NS);
    const earlier = hits.find((hit) => hit.channel === channel);
    // A slab gives the time of the first light.
    if (earlier) earlier.adc = Math.min(earlier.adc, adc);
    else hits.push({ channel, adc });
  };
  for (let particles = 1 + random.integer(3); particles > 0; particles--) {
    const [x, y] = [SLABS * random.uniform(), SLABS * random.uniform()];
    fire(Math.floor(y), x);
    fire(SLABS + Math.floor(x), y);
    crossings.push(Math.floor(y) * SLABS + Math.floor(x));
  }
  return { hits, crossings, timeNs };
}
