import type { PacketLease } from '../rings/packet-source.js';

/**
 * For a pipeline whose triggered recording stores its packets as they came, less the events that are not wanted. The
 * reconstruction then only sends its verdicts, and the recorder does the copying.
 */
export interface Thinner {
  /** Takes what the pipeline's selector has kept, in order. */
  takeVerdicts(bytes: Uint8Array): void;
  /** For every packet in turn, once its verdicts are in. What is to be stored of it is valid until the next call. */
  thin(packet: PacketLease, link: number): Uint8Array | undefined;
}

/** The default export of a pipeline's `thinner` module. */
export type CreateThinner = () => Thinner;
