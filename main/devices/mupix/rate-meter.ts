/** Shorter spans hold too few counts to show. */
const MIN_SPAN_NS = 100_000_000n;

/** A wrapping counter's rate, by the board's clock. */
export class RateMeter {
  /** Null until two readings are in. */
  rateHz: number | null = null;
  private last: { count: number; clockNs: bigint } | undefined;

  constructor(private readonly counterMask = 0xffffffff) {}

  update(count: number, clockNs: bigint): number | null {
    const spanNs = BigInt.asIntN(64, clockNs - (this.last?.clockNs ?? 0n));
    if (!this.last || spanNs < 0n) this.rateHz = null;
    else if (spanNs < MIN_SPAN_NS) return this.rateHz;
    else this.rateHz = ((((count - this.last.count) & this.counterMask) >>> 0) * 1e9) / Number(spanNs);
    this.last = { count, clockNs };
    return this.rateHz;
  }
}
