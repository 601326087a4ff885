/** How long a gap in a source's sequence holds the watermark, in case the packet is only late. */
const REORDER_WAIT_MS = 250;
/** A source without packets for this long, while others send, is no longer waited for. */
const DEAD_SOURCE_MS = 500;
/** A pause of all sources, as when this computer stalls, counts against none of them. */
const MAX_COUNTED_PAUSE_MS = 50;
/** A first number from here on is a counter's preset, not a sign of lost packets. */
const PRESET_SEQUENCE = 8192;

class SourceProgress {
  watermarkNs = 0;
  heardAtMs = 0;
  private nextSequence = 0;
  private isFirst = true;
  /** Packets beyond a gap, in sequence. */
  private readonly ahead: { sequence: number; watermarkNs: number; atMs: number }[] = [];

  note(sequence: number, watermarkNs: number, atMs: number): void {
    const { ahead } = this;
    // Counters start at 0, so packets before the first may still come; unless it was preset to a high value.
    if (this.isFirst && sequence >= PRESET_SEQUENCE) this.nextSequence = sequence;
    this.isFirst = false;
    this.heardAtMs = atMs;
    // `| 0` takes differences across the counter's wrap.
    if (((sequence - this.nextSequence) | 0) <= 0) return this.pass(sequence, watermarkNs);
    let at = ahead.length;
    while (at > 0 && ((ahead[at - 1].sequence - sequence) | 0) > 0) at--;
    ahead.splice(at, 0, { sequence, watermarkNs, atMs });
  }

  release(nowMs: number): void {
    const { ahead } = this;
    let passed = 0;
    for (; passed < ahead.length; passed++) {
      const { sequence, watermarkNs, atMs } = ahead[passed];
      if (sequence !== this.nextSequence && nowMs - atMs <= REORDER_WAIT_MS) break;
      this.nextSequence = sequence;
      this.pass(sequence, watermarkNs);
    }
    if (passed > 0) ahead.splice(0, passed);
  }

  private pass(sequence: number, watermarkNs: number): void {
    if (sequence === this.nextSequence) this.nextSequence = (sequence + 1) >>> 0;
    if (watermarkNs > this.watermarkNs) this.watermarkNs = watermarkNs;
  }
}

/** The time up to which all live sources are complete. It reads no clock, so a replay decides as the run did. */
export class StreamWatermark {
  private readonly sources: SourceProgress[];
  private lastArrivalMs = Infinity;
  private streamTimeMs = 0;
  private watermarkNs = 0;

  constructor(sourceCount: number) {
    this.sources = Array.from({ length: sourceCount }, () => new SourceProgress());
  }

  /** Returns the watermark after this packet. It never goes back. */
  note(source: number, sequence: number, watermarkNs: number, arrivalMs: number): number {
    this.streamTimeMs += Math.max(0, Math.min(arrivalMs - this.lastArrivalMs, MAX_COUNTED_PAUSE_MS));
    this.lastArrivalMs = arrivalMs;
    this.sources[source].note(sequence, watermarkNs, this.streamTimeMs);
    let leastNs = Infinity;
    for (const progress of this.sources) {
      progress.release(this.streamTimeMs);
      if (this.streamTimeMs - progress.heardAtMs <= DEAD_SOURCE_MS) leastNs = Math.min(leastNs, progress.watermarkNs);
    }
    this.watermarkNs = Math.max(this.watermarkNs, leastNs);
    return this.watermarkNs;
  }
}
