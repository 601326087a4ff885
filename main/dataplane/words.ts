/** Shared memory is taken only where threads need it, since the garbage collector does not feel its weight. */
export function allocateWords(words: number, isShared: boolean): Uint32Array {
  return new Uint32Array(isShared ? new SharedArrayBuffer(4 * words) : new ArrayBuffer(4 * words));
}

const bytesOf = ({ buffer, byteOffset }: Uint32Array, firstWord: number, words: number): Buffer =>
  Buffer.from(buffer, byteOffset + 4 * firstWord, 4 * words);

/** Up to here a loop is as quick as making the views for a memcpy, and leaves no garbage. */
const LOOPED_WORDS = 256;

/** Filling is a plain memcpy, where `set` and `copy` may move shared memory a byte at a time. */
export function copyWords(from: Uint32Array, fromWord: number, to: Uint32Array, toWord: number, words: number): void {
  if (words > LOOPED_WORDS) bytesOf(to, toWord, words).fill(bytesOf(from, fromWord, words));
  else for (let word = 0; word < words; word++) to[toWord + word] = from[fromWord + word];
}
