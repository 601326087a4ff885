import type { Pipeline } from '../dataplane/pipeline.js';

/** A pipeline whose events stand alone, with the payloads of docs/coprocessor.md. */
export interface ServedPipeline {
  create(): Pipeline;
  /** Why the payload is no event of this pipeline; undefined if it is one. It may start at any byte. */
  problemOf(payload: Uint8Array): string | undefined;
  /** The builder's packet for a sound payload that starts on an 8-byte boundary. */
  packetOf(payload: Uint8Array): Uint8Array;
  repliesOf(input: Uint32Array, results: Uint32Array, events: number): Uint8Array[];
}

/** For payloads that are a list of hits of one size. */
export function hitsProblem({ length }: Uint8Array, hitBytes: number, maxHits: number): string | undefined {
  if (length % hitBytes !== 0) return `it has ${length} bytes, and a hit takes ${hitBytes}`;
  return length / hitBytes > maxHits ? `it has ${length / hitBytes} hits, and the limit is ${maxHits}` : undefined;
}
