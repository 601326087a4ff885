import { readHeader } from './mupix/packet.js';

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
  /** Fills `into` without allocating. False if the packet is not of this format. */
  inspect(bytes: Uint8Array, into: PacketIdentity): boolean;
}

/** The names are stored in raw files. */
export const LINK_FORMATS: Record<string, LinkFormat> = {
  mupix: { inspect: (bytes, into) => readHeader(bytes, into) === undefined },
};
