import { type AdcEvent, encodeAdcPacket } from '../../pipelines/channel-events/packets.js';
import { Random } from '../random.js';
import { eventLinkFeed, type FeedFactory } from '../feed.js';

const PACKET_EVENTS = 64;

export type Hits = AdcEvent['hits'];

/** `hitsFor` takes the pipeline's settings, and returns what makes one event's hits. */
export function channelEventFeed(
  hitsFor: (settings: Record<string, unknown>) => (random: Random) => Hits,
): FeedFactory {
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
