import type { Note } from './logbook.js';

/**
 * The name that a window signs with after the hand-overs since `sinceMs`. `handOvers` are all of them, newest first.
 * The name of a shifter who has left gives way to the next one's; that of anybody else, such as an expert, stays.
 */
export function nameAfter(
  handOvers: readonly Pick<Note, 'atMs' | 'author' | 'handedTo'>[],
  name: string,
  sinceMs: number,
): string {
  return handOvers.reduceRight((present, { atMs, author, handedTo }, index) => {
    const hasLeft = present === author || present === handOvers[index + 1]?.handedTo;
    return atMs > sinceMs && hasLeft ? (handedTo ?? present) : present;
  }, name);
}
