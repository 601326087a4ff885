import { allocateWords } from '../words.js';

/** Preallocated room for batches' input, handed out in order and freed in order. */
export class BatchRing {
  private readonly memory: Uint32Array;
  /** Where each batch still held starts, oldest first. */
  private readonly starts: number[] = [];
  private end = 0;
  private reservedAt = 0;

  constructor(
    capacityWords: number,
    private readonly maxBatchWords: number,
    isShared = false,
  ) {
    this.memory = allocateWords(capacityWords, isShared);
  }

  get buffer(): ArrayBufferLike {
    return this.memory.buffer;
  }

  /** Room for a batch of the largest size, or undefined until older ones are freed. */
  reserve(): Uint32Array | undefined {
    const oldest = this.starts.at(0);
    if (oldest === undefined) this.reservedAt = 0;
    else if (this.end <= oldest) {
      if (this.end + this.maxBatchWords > oldest) return undefined;
      this.reservedAt = this.end;
    } else if (this.end + this.maxBatchWords <= this.memory.length) this.reservedAt = this.end;
    else if (this.maxBatchWords <= oldest) this.reservedAt = 0;
    else return undefined;
    return this.memory.subarray(this.reservedAt, this.reservedAt + this.maxBatchWords);
  }

  clear(): void {
    this.memory.fill(0);
  }

  /** Keeps the first words of the last reservation. */
  commit(words: number): void {
    this.starts.push(this.reservedAt);
    this.end = this.reservedAt + Math.max(2, words + (words % 2));
  }

  freeOldest(batches: number): void {
    this.starts.splice(0, batches);
  }

  get fill(): number {
    const oldest = this.starts.at(0);
    if (oldest === undefined) return 0;
    return (this.end - oldest + (this.end > oldest ? 0 : this.memory.length)) / this.memory.length;
  }
}
