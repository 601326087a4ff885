import type { OnGap } from '../../../formats/gap-packet.js';

/** How long a gap in a source's sequence holds the watermark, in case the packet is only late. */
const REORDER_WAIT_MS = 250;
/** A source without packets for this long, while others send, is no longer waited for. */
const DEAD_SOURCE_MS = 500;
/** A pause of all sources, as when this computer stalls, counts against none of them. */
const MAX_COUNTED_PAUSE_MS = 50;
/** A first number from here on is a counter's preset, not a sign of lost packets. */
const PRESET_SEQUENCE = 8192;
/** The last watermarks of a board's sources differ by less, unless a last packet is missing. */
const END_TOLERANCE_NS = 10_000;
/** One odd packet must not widen the gaps for long. */
const OVERHANG = { maxNs: 1e6 * REORDER_WAIT_MS, keptPerPacket: 0.99 };

class SourceProgress {
  watermarkNs = 0;
  /** No hit that was sent before the last packet is later, whether or not it came. */
  reachNs = 0;
  heardAtMs = 0;
  /** The packets before the first to come are missing by design. */
  startsMidway = false;
  /** Any packets missing before the next were dropped on this computer, and will not come. */
  isAfterDrop = false;
  private nextSequence = 0;
  private isFirst = true;
  /** How far the hits of recent packets went beyond their watermarks. */
  private overhangNs = 0;
  /** A stuck bit repeats as many numbers as it then skips, and loses nothing. */
  private repeats = 0;
  /** Packets beyond a gap, in sequence. */
  private readonly ahead: { sequence: number; watermarkNs: number; reachNs: number; atMs: number }[] = [];

  constructor(readonly onGap: (fromNs: number, toNs: number) => void) {}

  note(sequence: number, watermarkNs: number, latestNs: number, atMs: number): void {
    const { ahead, isAfterDrop } = this;
    this.isAfterDrop = false;
    // Counters start at 0, so packets before the first may still come; unless it was preset to a high value.
    if (this.isFirst && sequence >= PRESET_SEQUENCE) this.nextSequence = sequence;
    this.isFirst = false;
    this.heardAtMs = atMs;
    // A watermark bounds later packets only. Hits need not be in order, so an earlier packet may reach beyond this one.
    const overhangNs = Math.max(0, Math.min(latestNs - watermarkNs, OVERHANG.maxNs));
    this.overhangNs = Math.max(overhangNs, OVERHANG.keptPerPacket * this.overhangNs);
    this.reachNs = watermarkNs + overhangNs + this.overhangNs;
    // `| 0` takes differences across the counter's wrap.
    if (((sequence - this.nextSequence) | 0) <= 0) return this.pass(sequence, watermarkNs);
    let at = ahead.length;
    while (at > 0 && ((ahead[at - 1].sequence - sequence) | 0) > 0) at--;
    ahead.splice(at, 0, { sequence, watermarkNs, reachNs: this.reachNs, atMs: isAfterDrop ? -Infinity : atMs });
  }

  release(nowMs: number): void {
    const { ahead } = this;
    let passed = 0;
    for (; passed < ahead.length; passed++) {
      const { sequence, watermarkNs, reachNs, atMs } = ahead[passed];
      if (sequence !== this.nextSequence && nowMs - atMs <= REORDER_WAIT_MS) break;
      const skipped = (sequence - this.nextSequence) | 0;
      if (skipped > this.repeats && !this.startsMidway) this.onGap(this.watermarkNs, reachNs);
      this.repeats = Math.max(0, this.repeats - skipped);
      this.nextSequence = sequence;
      this.pass(sequence, watermarkNs);
    }
    if (passed > 0) ahead.splice(0, passed);
  }

  private pass(sequence: number, watermarkNs: number): void {
    if (sequence === this.nextSequence) this.nextSequence = (sequence + 1) >>> 0;
    else if (watermarkNs >= this.watermarkNs) this.repeats++;
    if (watermarkNs > this.watermarkNs) this.watermarkNs = watermarkNs;
    this.startsMidway = false;
  }
}

/**
 * The time up to which all live sources are complete, and the gaps of those that it does not wait for. It reads no clock,
 * so a replay decides as the run did.
 */
export class StreamWatermark {
  private readonly sources: SourceProgress[];
  private lastArrivalMs = Infinity;
  private streamTimeMs = 0;
  private watermarkNs = 0;
  private hasGaps = false;
  private isFlushed = false;

  /** `onGap` hears of a gap before the watermark passes its start. */
  constructor(sourceCount: number, onGap: OnGap) {
    this.sources = Array.from(
      { length: sourceCount },
      (_, source) =>
        new SourceProgress((fromNs, toNs) => {
          this.hasGaps = true;
          onGap(source, fromNs, toNs);
        }),
    );
  }

  /** Triggered recording has stored frames in place of the run's first packets. */
  startMidway(): void {
    for (const progress of this.sources) progress.startsMidway = true;
  }

  /** Packets have found no room in the ring. Waiting for them would build up a backlog, and so cause the next drop. */
  noteDrop(): void {
    for (const progress of this.sources) progress.isAfterDrop = true;
  }

  /** `latestNs` bounds the packet's hits. Returns the watermark after this packet, which never goes back. */
  note(source: number, sequence: number, watermarkNs: number, latestNs: number, arrivalMs: number): number {
    this.streamTimeMs += Math.max(0, Math.min(arrivalMs - this.lastArrivalMs, MAX_COUNTED_PAUSE_MS));
    this.lastArrivalMs = arrivalMs;
    this.isFlushed = false;
    this.sources[source].note(sequence, watermarkNs, latestNs, this.streamTimeMs);
    let leastNs = Infinity;
    for (const progress of this.sources) {
      progress.release(this.streamTimeMs);
      if (this.streamTimeMs - progress.heardAtMs <= DEAD_SOURCE_MS) leastNs = Math.min(leastNs, progress.watermarkNs);
    }
    if (leastNs <= this.watermarkNs) return this.watermarkNs;
    for (const progress of this.sources)
      if (progress.watermarkNs < leastNs) progress.onGap(progress.watermarkNs, leastNs);
    return (this.watermarkNs = leastNs);
  }

  /**
   * Nothing more is waited for. A lost last packet leaves no hole in the sequence, but its source ends before the
   * others. Where packets are being lost, all may end early together, so no time after a watermark is trusted.
   */
  flush(isCutShort: boolean): void {
    const { sources } = this;
    if (this.isFlushed) return;
    this.isFlushed = true;
    for (const progress of sources) progress.release(Infinity);
    const endNs = Math.max(...sources.map(({ watermarkNs }) => watermarkNs));
    const reachNs = Math.max(endNs, ...sources.map((progress) => progress.reachNs));
    const isShort = ({ watermarkNs, startsMidway }: SourceProgress): boolean =>
      !startsMidway && watermarkNs < endNs - END_TOLERANCE_NS;
    if (!isCutShort && !this.hasGaps && !sources.some(isShort)) return;
    for (const progress of sources) progress.onGap(progress.watermarkNs, reachNs);
  }
}
