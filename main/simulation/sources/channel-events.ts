import { type AdcEvent, encodeAdcPacket } from '../../pipelines/channel-events/packets.js';
import { chodSchema } from '../../pipelines/chod/definition.js';
import { SLABS, TICK_NS } from '../../pipelines/chod/layout.js';
import { hitCountSchema } from '../../pipelines/hit-count/definition.js';
import { Random } from '../random.js';
import { eventLinkFeed, type FeedFactory } from './feed.js';

const PACKET_EVENTS = 64;
const MEAN_ADC_HITS = 20;
const MEAN_ADC = 400;
const SLAB_RESOLUTION_NS = 0.25;
const CROSSING_TIME_NS = 100;

type Hits = AdcEvent['hits'];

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

export function calorimeterHits(random: Random, channels: number): Hits {
  return Array.from({ length: random.poisson(MEAN_ADC_HITS) }, () => ({
    channel: random.integer(channels),
    adc: Math.min(0xffff, Math.floor(MEAN_ADC * random.exponential())),
  }));
}

function feedOf(hitsFor: (settings: Record<string, unknown>) => (random: Random) => Hits): FeedFactory {
  return (setup, source) => (run) => {
    const [random, nextHits] = [
      new Random(setup.simulation?.seed ?? 1, 64 * run + source.index),
      hitsFor(setup.pipeline.settings),
    ];
    let id = 0;
    return eventLinkFeed(run, (maxEvents) => {
      const events = Array.from({ length: Math.min(maxEvents, PACKET_EVENTS) }, () => ({
        id: id++,
        hits: nextHits(random),
      }));
      const hits = events.reduce((sum, event) => sum + event.hits.length, 0);
      return { bytes: encodeAdcPacket(events), events: events.length, hits };
    });
  };
}

export const hitCountFeed = feedOf((settings) => {
  const { channels } = hitCountSchema.parse(settings);
  return (random) => calorimeterHits(random, channels);
});

/** The emulated slabs are the default ones, so other settings correct wrongly. */
export const chodFeed = feedOf(() => {
  const hodoscope = chodSchema.parse({});
  return (random) => hodoscopeEvent(random, hodoscope).hits;
});
