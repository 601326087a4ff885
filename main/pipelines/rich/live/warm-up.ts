import { BOARD_CHANNELS } from '../../../../common/rich/rich-lattice.js';
import { encodeMgp, MAX_MGP_EVENTS, MGP_EVENT_WORDS, MGP_HEADER_WORDS } from '../../../formats/na62/mgp.js';

const HITS = 6;
const EVENT_WORDS = MGP_EVENT_WORDS + HITS / 2;
const STEP_TICKS = 16;
/** The first use of a way through the code costs milliseconds, so the first link has each of these now and then. */
const FAULT = { eventAstray: 1, lostPacket: 2, latePacket: 3 };
const FAULT_ROUNDS = 32;

/** Full packets of scattered hits on every link in turn, without end. */
export function* warmUpMgp(links: number): Generator<{ bytes: Uint8Array; link: number }, never> {
  const packets = Array.from({ length: links }, (_, link) => {
    const channelsOf = (event: number): number[] =>
      Array.from({ length: HITS }, (_, hit) => link * BOARD_CHANNELS + ((37 * event + 83 * hit) % BOARD_CHANNELS));
    const events = Array.from({ length: MAX_MGP_EVENTS }, (_, event) => ({
      timestamp: 0,
      channels: channelsOf(event),
    }));
    return encodeMgp(events, link);
  });
  // Across a wrap, since that takes its own ways through the code.
  for (let round = 0, timestamp = 2 ** 32 - 2 ** 14; ; round++, timestamp += STEP_TICKS * MAX_MGP_EVENTS) {
    for (const [link, bytes] of packets.entries()) {
      const fault = link === 0 ? round % FAULT_ROUNDS : undefined;
      const words = new Uint32Array(bytes.buffer);
      for (let event = 0; event < MAX_MGP_EVENTS; event++) {
        const isAstray = fault === FAULT.eventAstray && event === MAX_MGP_EVENTS >> 1;
        words[MGP_HEADER_WORDS + EVENT_WORDS * event] = timestamp + STEP_TICKS * event + Number(isAstray);
      }
      if (fault !== FAULT.lostPacket) yield { bytes, link };
      if (fault === FAULT.latePacket) yield { bytes, link };
    }
  }
}
