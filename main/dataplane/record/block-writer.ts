import { messageOf } from '../../../common/text/errors.js';
import { PacketBlock } from '../../formats/raw/packet-block.js';
import type { RawWriter } from '../../formats/raw/raw-writer.js';
import { nowMs } from '../../runtime/clock.js';

/** With the time that a sync takes, well inside the second that a crash may cost. */
const BLOCK_AGE_MS = 250;
/** One fills while the others are checksummed and written. */
export const newBlocks = (): PacketBlock[] => Array.from({ length: 3 }, () => new PacketBlock());

/** Fills blocks and sends them to the file. A packet counts as recorded once its block is synced. */
export class BlockWriter {
  /** By source. */
  readonly recorded: number[];
  readonly failed: number[];
  /** After the first one, no more packets are written. */
  error: string | null = null;
  private readonly writes: Promise<void>[] = [];
  private counts: number[];
  private turn = 0;
  private dueMs = Infinity;

  constructor(
    private readonly writer: RawWriter,
    private readonly blocks: PacketBlock[],
    sources: number,
    private readonly originMs: number,
  ) {
    this.counts = new Array<number>(sources).fill(0);
    this.recorded = [...this.counts];
    this.failed = [...this.counts];
    for (const block of blocks) block.clear();
  }

  get isDue(): boolean {
    return nowMs() >= this.dueMs;
  }

  /** False if the block is full: flush, and add again. */
  add(bytes: Uint8Array, link: number, arrivalMs: number): boolean {
    const block = this.blocks[this.turn];
    if (!block.hasRoomFor(bytes.length)) return false;
    block.add(bytes, link, arrivalMs - this.originMs);
    if (this.dueMs === Infinity) this.dueMs = nowMs() + BLOCK_AGE_MS;
    return true;
  }

  /** One of the source's packets is safe when all that has been added so far is. */
  count(source: number): void {
    this.counts[source]++;
    if (this.dueMs === Infinity) this.dueMs = nowMs() + BLOCK_AGE_MS;
  }

  /** Resolves when the next block is free. */
  async flush(): Promise<void> {
    const { counts, turn } = this;
    this.writes[turn] = this.write(this.blocks[turn], counts);
    this.counts = counts.map(() => 0);
    this.dueMs = Infinity;
    this.turn = (turn + 1) % this.blocks.length;
    await this.writes[this.turn];
    this.blocks[this.turn].clear();
  }

  /** Resolves when every packet is either recorded or has failed. */
  async finish(): Promise<void> {
    await this.flush();
    await Promise.all(this.writes);
  }

  fail(error: unknown): void {
    this.error ??= `the raw file cannot be written (${messageOf(error)})`;
  }

  private async write(block: PacketBlock, counts: number[]): Promise<void> {
    let totals = this.failed;
    try {
      if (this.error === null) {
        await this.writer.writePackets(block);
        totals = this.recorded;
      }
    } catch (error) {
      this.fail(error);
    }
    counts.forEach((packets, source) => (totals[source] += packets));
  }
}
