import { distance } from 'fastest-levenshtein';

/** The candidate that `word` most likely misspells, whatever its case; undefined if none is near. */
export function closestWord(word: string, candidates: Iterable<string>): string | undefined {
  let closest: string | undefined;
  // Two swapped letters count as two edits.
  let editLimit = word.length < 4 ? 1 : Math.max(2, Math.floor(word.length / 3));
  for (const candidate of candidates) {
    const edits = distance(word.toLowerCase(), candidate.toLowerCase());
    if (edits <= editLimit) [closest, editLimit] = [candidate, edits - 1];
  }
  return closest;
}

/** The remedy for a word that is none of `candidates`. */
export function choicesFor(word: string, candidates: readonly string[]): string {
  const guess = closestWord(word, candidates);
  return `${guess ? `Did you mean ${guess}? ` : ''}Use one of ${candidates.join(', ')}`;
}
