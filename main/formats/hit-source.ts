import type { Timing } from '../../common/planes/summary.js';
import type { OutOfStep } from '../../common/planes/synchronisation.js';

export interface SourcePacket {
  /** A hit packet; valid only until the next one is asked for. */
  bytes: Uint8Array;
  /** Share of the source delivered so far, 0 to 1. */
  progress: number;
}

/** Pixel hits that can be read from the start any number of times, always alike. */
export interface HitSource {
  readonly timing: Timing;
  /** What the user should know about how the input was read. */
  readonly notes: string[];
  /** Where files are cut short or corrupt, and were read no further. These are among the notes too. */
  readonly damage?: string[];
  /** The planes whose hit positions show that they are, or were, out of step. */
  readonly outOfStep?: OutOfStep[];
  /** If it is known beforehand. */
  readonly hitCount?: number;
  packets(): Iterable<SourcePacket>;
  /** Frees files and temporary space. */
  close(): void;
}
