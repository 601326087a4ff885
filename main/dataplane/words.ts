/** Shared memory is taken only where threads need it, since the garbage collector does not feel its weight. */
export function allocateWords(words: number, isShared: boolean): Uint32Array {
  return new Uint32Array(isShared ? new SharedArrayBuffer(4 * words) : new ArrayBuffer(4 * words));
}

const bytesOf = ({ buffer, byteOffset }: Uint32Array, firstWord: number, words: number): Buffer =>
  Buffer.from(buffer, byteOffset + 4 * firstWord, 4 * words);

/** Filling is a plain memcpy, where `set` and `copy` may move shared memory a byte at a time. */
export function copyWords(from: Uint32Array, fromWord: number, to: Uint32Array, toWord: number, words: number): void {
  if (words > 0) bytesOf(to, toWord, words).fill(bytesOf(from, fromWord, words));
}
