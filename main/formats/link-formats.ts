import { u32At } from './eudaq/fields.js';
import { readEventLinkHeader } from './event-link.js';
import { readHeader } from './mupix/packet.js';
import { countM2egpEvents } from './na62/m2egp-file.js';
import { countMgpEvents } from './na62/mgp.js';

export interface PacketIdentity {
  /** An index into the link's `sources`; the caller checks its range. */
  source: number;
  run: number;
  /** Per source, from 0 in every run; 2^32 - 1 is followed by 0. */
  sequence: number;
  hits: number;
}

/** What recording needs to know of a wire format to account for its packets. */
export interface LinkFormat {
  /** Its packets carry neither run nor sequence number, so losses show only against the device's own count. */
  isUnnumbered?: boolean;
  /** Fills `into` without allocating. False if the packet is not of this format. */
  inspect(bytes: Uint8Array, into: PacketIdentity): boolean;
  /** Where packets state their events. Each source of a run sends its part of the same ones. */
  countEvents?(bytes: Uint8Array): number;
}

/** Every datagram is recorded, and the pipeline's decoder says what is wrong with it. */
const UNNUMBERED: LinkFormat = {
  isUnnumbered: true,
  inspect(_bytes, into) {
    into.source = into.hits = 0;
    return true;
  },
};

/** The names are stored in raw files. */
export const LINK_FORMATS: Record<string, LinkFormat> = {
  mupix: { inspect: (bytes, into) => readHeader(bytes, into) === undefined },
  events: { inspect: readEventLinkHeader },
  // The receiver writes the header of these, and TCP keeps their order.
  eudaq: {
    isUnnumbered: true,
    inspect(bytes, into) {
      [into.source, into.hits] = [u32At(bytes, 0), 0];
      return true;
    },
  },
  mgp: { ...UNNUMBERED, countEvents: countMgpEvents },
  m2egp: { ...UNNUMBERED, countEvents: countM2egpEvents },
};
