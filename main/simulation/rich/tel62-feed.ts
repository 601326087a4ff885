import { richLiveSchema } from '../../../common/rich/rich-live.js';
import { BOARD_CHANNELS, BOARDS } from '../../../common/rich/rich-lattice.js';
import type { Setup } from '../../../common/setup/setup.js';
import {
  CLOCK_PERIOD_NS,
  fragmentWords,
  MAX_MGP_EVENTS,
  MGP_FORMAT,
  MGP_HEADER_WORDS,
  writeMgpHeader,
} from '../../formats/na62/mgp.js';
import { channelMapOf } from '../../pipelines/rich/definition.js';
import { Random } from '../random.js';
import { simulationSettingsOf } from '../settings.js';
import type { FeedFactory, Frame } from '../feed.js';
import { DECAY_NAMES, type DecayName, DECAYS } from './decays.js';
import { type GeneratedEvent, KaonGenerator } from './generator.js';

/** Generating takes far longer than sending, so this many decays are sent over and over, with new timestamps. */
const POOL_EVENTS = 4096;
/** With jumbo frames. */
const MAX_PACKET_WORDS = 2048;
/** Frames start this far apart in the pool; a prime, so that they start everywhere. */
const POOL_STRIDE = 257;
const SIGNAL_SHARE = 0.3;

let lastPool: { key: string; events: GeneratedEvent[] } | undefined;

/** The same for every board of a setup. */
function eventPool(setup: Setup): GeneratedEvent[] {
  const { seed, decays } = simulationSettingsOf(setup);
  const key = JSON.stringify([seed, decays, setup.pipeline.settings]);
  if (lastPool?.key === key) return lastPool.events;
  const settings = richLiveSchema.parse(setup.pipeline.settings);
  const generator = new KaonGenerator({ seed, settings, channelMap: channelMapOf(settings, setup) });
  const random = new Random(seed, 7);
  const next = (): GeneratedEvent =>
    decays === 'natural'
      ? generator.next(byBranchingRatio(random))
      : random.uniform() < SIGNAL_SHARE
        ? generator.next('signal', 'accepted')
        : generator.next('threePions', 'geometrical');
  return (lastPool = { key, events: Array.from({ length: POOL_EVENTS }, next) }).events;
}

function byBranchingRatio(random: Random): DecayName {
  let left = random.uniform() * DECAY_NAMES.reduce((sum, name) => sum + DECAYS[name].branchingRatio, 0);
  return DECAY_NAMES.find((name) => (left -= DECAYS[name].branchingRatio) <= 0) ?? DECAY_NAMES[0];
}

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

/** The first clock tick in a frame, and how many there are. */
function ticksOf({ startNs, durationNs }: Frame): [number, number] {
  // Ticks on a frame's very edge could be counted to its neighbour by rounding.
  const first = Math.ceil(startNs / CLOCK_PERIOD_NS + 0.01);
  return [first, Math.ceil((startNs + durationNs) / CLOCK_PERIOD_NS - 0.01) - first];
}

/** Boards share the channels out evenly. Each sends a fragment for every event, also one without hits. */
export const tel62Feed: FeedFactory = (setup, { index: board, count: boards, name }) => {
  const isMerged = setup.devices.find((device) => device.name === name)?.settings.format === 'm2egp';
  const format = setup.simulation?.fineTime ? MGP_FORMAT.fineTime : MGP_FORMAT.plain;
  const fragments = eventPool(setup).map(({ channels, level0 }) => {
    const own = channels.filter((channel) => Math.floor(channel / BOARD_CHANNELS) % boards === board);
    return isMerged ? m2egpWords(own) : fragmentWords({ timestamp: 0, channels: own, levelZero: level0 }, format);
  });
  const pool = Uint32Array.from(fragments.flat());
  const starts = new Uint32Array(POOL_EVENTS + 1);
  fragments.forEach(({ length }, event) => (starts[event + 1] = starts[event] + length));
  const packet = new Uint32Array(MAX_PACKET_WORDS);
  const headerWords = isMerged ? 0 : MGP_HEADER_WORDS;

  return () => (frame, send) => {
    const [firstTick, ticks] = ticksOf(frame);
    const [firstStamp, ticksPerEvent] = [firstTick % 2 ** 32, ticks / frame.events];
    for (let sent = 0; sent < frame.events;) {
      const first = (POOL_STRIDE * frame.index + sent) % POOL_EVENTS;
      let events = Math.min(frame.events - sent, MAX_MGP_EVENTS, POOL_EVENTS - first);
      while (headerWords + starts[first + events] - starts[first] > MAX_PACKET_WORDS) events--;
      const shift = headerWords - starts[first];
      packet.set(pool.subarray(starts[first], starts[first + events]), headerWords);
      for (let event = 0; event < events; event++) {
        packet[starts[first + event] + shift] = firstStamp + Math.floor((sent + event) * ticksPerEvent);
      }
      const length = starts[first + events] + shift;
      if (!isMerged) writeMgpHeader(packet, board, format, events, length);
      send(new Uint8Array(packet.buffer, 0, 4 * length));
      sent += events;
    }
  };
};
