export interface PacketIdentity {
  /** An index into the link's `sources`; the caller checks its range. */
  source: number;
  run: number;
  /** Per source, from 0 in every run; 2^32 - 1 is followed by 0. */
  sequence: number;
  hits: number;
}

/** What the receiver needs to know of a format of datagrams to account for them. */
export interface LinkFormat {
  /** Its packets carry neither run nor sequence number, so losses show only against the device's own count. */
  isUnnumbered?: boolean;
  /** Fills `into` without allocating. False if the packet is not of this format. */
  inspect(bytes: Uint8Array, into: PacketIdentity): boolean;
  /** Where packets state their events. Each source of a run sends its part of the same ones. */
  countEvents?(bytes: Uint8Array): number;
}

/** For datagrams without numbers. Every one is recorded, and the pipeline's decoder says what is wrong with it. */
export const UNNUMBERED: LinkFormat = {
  isUnnumbered: true,
  inspect(_bytes, into) {
    into.source = into.hits = 0;
    return true;
  },
};
