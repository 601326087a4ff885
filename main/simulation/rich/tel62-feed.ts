import { BOARD_CHANNELS, BOARDS } from '../../../common/rich/rich-lattice.js';
import {
  CLOCK_PERIOD_NS,
  fragmentWords,
  MAX_MGP_EVENTS,
  MGP_FORMAT,
  MGP_HEADER_WORDS,
  writeMgpHeader,
} from '../../formats/na62/mgp.js';
import type { FeedFactory } from '../feed.js';
import type { BeamEvent } from './beam-events.js';
import { eventsOf, type PoolPart } from './pool-part.js';

/** With jumbo frames. */
const MAX_PACKET_WORDS = 2048;
/** M2EGP's header and padding, which are longer than MGP's. */
const MAX_WORDS_BESIDE_HITS = 7;

function m2egpWords(channels: number[]): number[] {
  const hits = channels.slice(0, 255);
  const perBoard = Array.from(
    { length: BOARDS },
    (_, board) => hits.filter((hit) => Math.floor(hit / BOARD_CHANNELS) === board).length,
  );
  const [, , ...pairs] = fragmentWords({ timestamp: 0, channels: hits }, MGP_FORMAT.plain);
  const header = [
    0,
    0xffff_0002 | (hits.length << 8),
    perBoard.reduce((word, count, board) => word | (count << (8 * board)), 0),
    0,
  ];
  return [...header, ...pairs, ...new Array<number>(-pairs.length & 3).fill(0)];
}

/** One board's words of every event, behind room for a packet: a copy within one array needs no view of its source. */
function encodePool(
  parts: PoolPart[],
  wordsOf: (event: BeamEvent) => number[],
): { words: Uint32Array; starts: Int32Array } {
  const events = parts.reduce((sum, { level0 }) => sum + level0.length, 0);
  const hits = parts.reduce((sum, { channels }) => sum + channels.length, 0);
  const words = new Uint32Array(MAX_PACKET_WORDS + MAX_WORDS_BESIDE_HITS * events + hits);
  const starts = new Int32Array(events + 1).fill(MAX_PACKET_WORDS);
  let index = 0;
  for (const event of eventsOf(parts)) {
    const own = wordsOf(event);
    words.set(own, starts[index]);
    starts[index + 1] = starts[index++] + own.length;
  }
  return { words, starts };
}

/** Boards share the channels out evenly. Each sends a fragment for every event, also one without hits. */
export const tel62Feed: FeedFactory = (setup, { index: board, count: boards, name }, pool) => {
  const isMerged = setup.devices.find((device) => device.name === name)?.settings.format === 'm2egp';
  const format = setup.simulation?.fineTime ? MGP_FORMAT.fineTime : MGP_FORMAT.plain;
  const { words, starts } = encodePool(pool as PoolPart[], ({ channels, level0 }) => {
    const own = channels.filter((channel) => Math.floor(channel / BOARD_CHANNELS) % boards === board);
    return isMerged ? m2egpWords(own) : fragmentWords({ timestamp: 0, channels: own, levelZero: level0 }, format);
  });
  const poolEvents = starts.length - 1;
  const packet = new Uint8Array(words.buffer, 0, 4 * MAX_PACKET_WORDS);
  const headerWords = isMerged ? 0 : MGP_HEADER_WORDS;

  return () => (frame, send) => {
    // Ticks on a frame's very edge could be counted to its neighbour by rounding.
    const firstTick = Math.ceil(frame.startNs / CLOCK_PERIOD_NS + 0.01);
    const endTick = Math.ceil((frame.startNs + frame.durationNs) / CLOCK_PERIOD_NS - 0.01);
    const ticksPerEvent = (endTick - firstTick) / frame.events;
    const firstStamp = firstTick | 0;
    for (let sent = 0; sent < frame.events;) {
      const first = ((frame.firstEvent + sent) % poolEvents) | 0;
      let events = Math.min(frame.events - sent, MAX_MGP_EVENTS, poolEvents - first) | 0;
      while (headerWords + starts[first + events] - starts[first] > MAX_PACKET_WORDS) events--;
      const shift = headerWords - starts[first];
      words.copyWithin(headerWords, starts[first], starts[first + events]);
      for (let event = 0; event < events; event++) {
        words[starts[first + event] + shift] = firstStamp + (((sent + event) * ticksPerEvent) | 0);
      }
      const length = starts[first + events] + shift;
      if (!isMerged) writeMgpHeader(words, board, format, events, length);
      send(packet, 4 * length);
      sent += events;
    }
  };
};
