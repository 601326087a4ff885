/** A copy that comes more than this many packets after its original is taken for a new packet. */
const WINDOW = 2 ** 16;

/** Follows one source's 32-bit sequence numbers: gaps, packets that fill them late, duplicates and a faulty counter. */
export class SequenceAccount {
  received = 0;
  duplicates = 0;
  /** Packets that differ from an earlier one of the same number. They are data, and count as received. */
  reusedNumbers = 0;
  /** Packets that came after a later one, and so closed a gap. */
  overtaken = 0;
  private first = 0;
  /** From `first`, unwrapped. */
  private lowest = 0;
  private highest = 0;
  private bitsEverSet = 0;
  private bitsEverClear = 0;
  private readonly numbers = new Float64Array(WINDOW).fill(NaN);
  private readonly checksums = new Uint32Array(WINDOW);

  /** False for a duplicate. */
  admit(sequence: number, checksum: number): boolean {
    const slot = sequence % WINDOW;
    if (this.numbers[slot] === sequence) {
      if (this.checksums[slot] === checksum) {
        this.duplicates++;
        return false;
      }
      this.reusedNumbers++;
    }
    this.numbers[slot] = sequence;
    this.checksums[slot] = checksum;
    // Counters start at 0, so packets before the first to arrive are missing too; unless it was preset to a high value.
    if (this.received++ === 0) this.first = sequence < WINDOW ? 0 : sequence;
    const place = this.highest + ((sequence - this.first - this.highest) | 0);
    if (place < this.highest) this.overtaken++;
    this.lowest = Math.min(this.lowest, place);
    this.highest = Math.max(this.highest, place);
    this.bitsEverSet |= sequence;
    this.bitsEverClear |= ~sequence;
    return true;
  }

  /** Gaps that are still open. Losses after the last packet show only against the sender's own count. */
  get missing(): number {
    return this.received === 0 ? 0 : Math.max(0, this.highest - this.lowest + 1 - this.received);
  }

  /** If numbers repeat: the lowest bit that has never changed although the count has passed it. */
  get stuckBit(): number | null {
    if (this.reusedNumbers === 0) return null;
    const still = ~(this.bitsEverSet & this.bitsEverClear);
    const bit = 31 - Math.clz32(still & -still);
    return still !== 0 && 2 ** bit < this.received ? bit : null;
  }
}
