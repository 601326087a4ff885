import { BLOCK_BYTES, heldBytesOf, PacketBlock } from './packet-block.js';

/** A source whose watermark sticks must not fill the memory. */
const MAX_HELD_BYTES = 2 ** 27;
/** Fewer are built sooner than they are sent to a thread. */
const FEW_HITS = 1024;

/** Shared blocks serve one run after another: fresh pages would slow each run's start. */
const sharedSpares: PacketBlock[] = [];

/** Time cells for which every hit has arrived. */
export interface TimeSlice {
  firstCell: number;
  endCell: number;
  /** The used part of each block that may have some of its hits. */
  blocks: Float64Array[];
  /** Those that no later time slice reads. */
  spent: PacketBlock[];
  isSmall: boolean;
}

/** Holds packets until their time is complete, and divides that time into time slices of about `sliceHits`. */
export class PacketStore {
  /** In order of time, for the caller to take. */
  readonly slices: TimeSlice[] = [];
  /** The last is open. */
  private blocks: PacketBlock[] = [];
  private readonly spares: PacketBlock[];
  private heldBytes = 0;
  /** Where time slices are to end, in order. */
  private readonly marks: number[] = [];
  private hitsSinceMark = 0;
  private hitsSinceCut = 0;
  private cutCell = -Infinity;

  constructor(
    private readonly sliceHits: number,
    private readonly isShared: boolean,
  ) {
    this.spares = isShared ? sharedSpares : [];
  }

  get isOverfull(): boolean {
    return this.heldBytes > MAX_HELD_BYTES;
  }

  /** The block that takes the next packet. */
  blockFor(contentBytes: number): PacketBlock {
    const bytes = heldBytesOf(contentBytes);
    const { blocks } = this;
    const open = blocks.length > 0 ? blocks[blocks.length - 1] : undefined;
    if (open && 8 * open.end + bytes <= open.bytes.length) return open;
    const spare = bytes <= BLOCK_BYTES ? this.spares.pop() : undefined;
    const block = spare ?? new PacketBlock(Math.max(bytes, BLOCK_BYTES), this.isShared);
    blocks.push(block);
    this.heldBytes += block.bytes.length;
    return block;
  }

  /** A packet has been added whose hits start about here. */
  count(hits: number, firstCell: number): void {
    const { marks } = this;
    if (this.hitsSinceMark >= this.sliceHits) {
      marks.splice(marks.findLastIndex((cell) => cell <= firstCell) + 1, 0, firstCell);
      this.hitsSinceMark = 0;
    }
    this.hitsSinceMark += hits;
    this.hitsSinceCut += hits;
  }

  /** Makes the time slices of full size that end by `completeCell`. */
  releaseFull(completeCell: number): void {
    const { marks } = this;
    while (marks.length > 0 && marks[0] <= completeCell) this.cutAt(marks.splice(0, 1)[0], false);
  }

  /** Makes time slices of all time before `completeCell`. False if there is none. */
  releaseAll(completeCell: number): boolean {
    if (completeCell <= this.cutCell) return false;
    const isSmall = this.hitsSinceCut < FEW_HITS;
    this.releaseFull(completeCell);
    this.cutAt(completeCell, isSmall);
    return true;
  }

  recycle({ spent }: TimeSlice): void {
    for (const block of spent.filter(({ bytes }) => bytes.length === BLOCK_BYTES)) {
      block.clear();
      this.spares.push(block);
    }
  }

  private cutAt(endCell: number, isSmall: boolean): void {
    const { cutCell: firstCell } = this;
    if (endCell <= firstCell) return;
    const open = this.blocks.at(-1);
    const isSpent = (block: PacketBlock): boolean => block.lastCell < endCell && block !== open;
    const blocks = this.blocks
      .filter((block) => block.firstCell < endCell && block.lastCell >= firstCell)
      .map(({ doubles, end }) => doubles.subarray(0, end));
    const spent = this.blocks.filter(isSpent);
    this.slices.push({ firstCell, endCell, blocks, spent, isSmall });
    this.blocks = this.blocks.filter((block) => !isSpent(block));
    for (const { bytes } of spent) this.heldBytes -= bytes.length;
    this.cutCell = endCell;
    this.hitsSinceCut = 0;
  }
}
