/** The datagram is the first `length` bytes, which need to be valid only during the call. */
export type SendDatagram = (bytes: Uint8Array, length: number) => void;

export interface PacketIdentity {
  /** An index into the link's `sources`; the caller checks its range. */
  source: number;
  run: number;
  /** Per source, from 0 in every run; 2^32 - 1 is followed by 0. */
  sequence: number;
  hits: number;
}

/** An index's first word is the number of events in its packet. Each link of a run sends its part of the same ones. */
export const INDEX_EVENTS = 0;

/** Lists a packet's events in the words after it, so that the thread which merges the links need not walk them. */
export interface PacketIndexer {
  maxWords(lengthBytes: number): number;
  /** Returns the words written, an even number, without allocating. What is wrong with a packet goes into its index. */
  write(words: Int32Array, packetAt: number, lengthBytes: number, indexAt: number): number;
}

/** What the receiver needs to know of a format of datagrams to account for them. */
export interface LinkFormat {
  /** Its packets carry neither run nor sequence number, so losses show only against the device's own count. */
  isUnnumbered?: boolean;
  /** Fills `into` without allocating. False if the packet is not of this format. */
  inspect(bytes: Uint8Array, into: PacketIdentity): boolean;
  /** Only for an unnumbered format with one source. It runs where the packets are received, one thread to a link. */
  indexer?: PacketIndexer;
}

/** For datagrams without numbers. Every one is recorded, and the pipeline's decoder says what is wrong with it. */
export const UNNUMBERED: LinkFormat = {
  isUnnumbered: true,
  inspect(_bytes, into) {
    into.source = into.hits = 0;
    return true;
  },
};
