import type { Setup } from '../../common/setup/setup.js';
import { EventLinkWriter } from '../formats/event-link.js';
import type { SendDatagram } from '../formats/link-format.js';

/** The events of one packet period. Every source gets the same frames. */
export interface Frame {
  /** Counted from the start of the run. */
  index: number;
  /** The number that its first event would have, had the beam always been as it is now. */
  firstEvent: number;
  events: number;
  /** Since the start of the run. */
  startNs: number;
  durationNs: number;
}

/** Turns a frame into one source's datagrams. */
export type Feed = (frame: Frame, send: SendDatagram) => void;

/** Called once for each source, which may take its time; what it returns is called at the start of each run. */
export type FeedFactory = (
  setup: Setup,
  source: { index: number; count: number; name: string },
  /** What the simulation's `prepareFeeds` gave. */
  shared: unknown,
) => (run: number) => Feed;

/** For `event-source` devices. `nextPacket` makes one of the pipeline's packets, of at most `maxEvents`. */
export function eventLinkFeed(
  run: number,
  nextPacket: (maxEvents: number) => { bytes: Uint8Array; events: number; hits: number },
): Feed {
  const writer = new EventLinkWriter(run);
  return (frame, send) => {
    for (let left = frame.events; left > 0;) {
      const { bytes, events, hits } = nextPacket(left);
      for (const datagram of writer.datagrams(bytes, hits)) send(datagram, datagram.length);
      left -= events;
    }
  };
}
