import { requireLibc } from './libc.js';

/** No datagram is longer. */
export const MAX_DATAGRAM_BYTES = 2 ** 16;

// One `mmsghdr`, in 32-bit words.
export const HEADER_WORDS = 16;
const HEADER_VECTORS = 4;
const HEADER_VECTOR_COUNT = 6;
export const HEADER_CONTROL = 8;
export const HEADER_CONTROL_BYTES = 10;
export const HEADER_LENGTH = 14;

// One `iovec`.
export const VECTOR_WORDS = 4;
export const VECTOR_BYTES = 2;

/** The memory does not move, but whoever gives its address to the kernel has to keep it referenced. */
export const addressOf = (memory: ArrayBufferView): number => Number(requireLibc().koffi.address(memory));

export const nativeWords = (count: number): Int32Array => new Int32Array(new SharedArrayBuffer(4 * count));

export function writePointer(words: Int32Array, at: number, address: number): void {
  words[at] = address;
  words[at + 1] = address / 2 ** 32;
}

/** The argument of `recvmmsg` and `sendmmsg`: headers, each of which points to its own few vectors. */
export class MessageTable {
  readonly headers: Int32Array;
  readonly vectors: Int32Array;
  /** Of each header. */
  readonly pointers: bigint[] = [];

  constructor(messages: number, vectorsEach: number) {
    this.headers = nativeWords(messages * HEADER_WORDS);
    this.vectors = nativeWords(messages * vectorsEach * VECTOR_WORDS);
    for (let index = 0; index < messages; index++) {
      const at = index * HEADER_WORDS;
      writePointer(this.headers, at + HEADER_VECTORS, addressOf(this.vectors) + 4 * index * vectorsEach * VECTOR_WORDS);
      this.headers[at + HEADER_VECTOR_COUNT] = vectorsEach;
      this.pointers.push(BigInt(addressOf(this.headers) + 4 * at));
    }
  }
}
