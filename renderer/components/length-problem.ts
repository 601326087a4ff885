import { formatCount } from '../format.js';

/** Of a reason for a mask edit or for unlocking, as the engine takes it. */
export const MAX_REASON_CHARACTERS = 500;

/** For a field's `error`. The browser's own `maxLength` would cut a pasted text without a word. */
export function lengthProblem(text: string, maxCharacters: number): string | undefined {
  const { length } = text.trim();
  if (length <= maxCharacters) return undefined;
  return `This is ${formatCount(length)} characters long. Shorten it to ${formatCount(maxCharacters)}.`;
}
