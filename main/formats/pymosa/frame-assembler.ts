/** Words of a frame before its payload: clock and frame counter in halves, and the length twice. */
const HEAD_WORDS = 6;
export const TRAILER = 0xaa50;
/** The sensor's two output memories hold 570 words each. */
const MAX_LENGTH = 570;

export interface Frame {
  /** The low 32 bits of the 40 MHz clock. */
  clock: number;
  /** As `decodeMimosa26Frame` reads it. */
  payload: Uint8Array;
}

/** Gathers one plane's 16-bit words into frames. After a fault it waits for the start of the next. */
export class FrameAssembler {
  private readonly words = new Uint16Array(HEAD_WORDS + 2 * MAX_LENGTH + 2);
  /** -1 between frames. */
  private count = -1;

  /** `plane` counts from 1. */
  constructor(
    private readonly plane: number,
    private readonly onFrame: (frame: Frame) => void,
    private readonly onFault: (problem: string) => void,
  ) {}

  add(word: number, isStart: boolean, hasLostData: boolean): void {
    if (hasLostData) return this.fail('the readout lost data');
    if (isStart) {
      this.fail('a frame ends early');
      this.count = 0;
    }
    if (this.count < 0) return;
    const { words } = this;
    words[this.count++] = word;
    if (this.count < HEAD_WORDS) return;
    const length = words[4];
    if (length !== words[5] || length > MAX_LENGTH)
      return this.fail(`a frame has the lengths ${length} and ${words[5]}`);
    const end = HEAD_WORDS + 2 * length;
    if (this.count < end + 2) return;
    if (words[end] !== TRAILER || word !== TRAILER + this.plane) return this.fail('a frame has a wrong trailer');
    this.count = -1;
    this.onFrame({
      clock: words[0] + 2 ** 16 * words[1],
      payload: new Uint8Array(words.slice(HEAD_WORDS, end).buffer),
    });
  }

  private fail(problem: string): void {
    if (this.count >= 0) this.onFault(`${problem} on plane ${this.plane}`);
    this.count = -1;
  }
}
