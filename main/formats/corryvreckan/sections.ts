import { InputError } from '../../../common/text/errors.js';
import { closestWord } from '../../../common/text/suggest.js';
import { quoted } from '../input-file.js';
import { textLines } from '../text-file.js';

export interface Entry {
  /** Without its comment; quotes are still in place. */
  value: string;
  /** File, line and key. */
  place: string;
}

export interface Section<Key extends string> {
  name: string;
  place: string;
  entries: Partial<Record<Key, Entry>>;
}

/** A comment mark inside quotes is text; a semicolon opens a comment only at the start or after a blank. */
function withoutComment(line: string): string {
  return line.replace(/("[^"]*"|'[^']*')|(?:#|(?:^|\s);).*/g, '$1').trim();
}

/** Reads `[section]` and `key = value` lines, and refuses keys other than `keys`. */
export function* readSections<Key extends string>(path: string, keys: readonly Key[]): Generator<Section<Key>, void> {
  let section: Section<Key> | undefined;
  for (const { text, place } of textLines(path)) {
    const line = withoutComment(text.replace(/[“”„]/g, '"').replace(/[‘’]/g, "'"));
    if (line === '') continue;
    const name = /^\[([^[\]]*)\]$/.exec(line)?.[1].trim();
    if (name) {
      if (section) yield section;
      section = { name, place, entries: {} };
      continue;
    }
    const assignment = /^([^=]+)=(.*)$/.exec(line);
    if (!assignment) {
      const remedy = 'Write "[name]" or "key = value", or begin a comment with #';
      throw new InputError(place, `${quoted(line)} is not a line of a Corryvreckan geometry`, remedy);
    }
    const [written, value] = [assignment[1].trim(), assignment[2].trim()];
    const key = keys.find((known) => known === written.toLowerCase());
    if (!key) {
      const guess = closestWord(written, keys);
      const remedy = guess ? `Did you mean ${guess}? Correct or remove it` : `The keys are ${keys.join(', ')}`;
      throw new InputError(place, `unknown key ${quoted(written)}`, remedy);
    }
    if (!section) throw new InputError(place, `${key} belongs to no detector`, 'Put a "[name]" line above it');
    if (section.entries[key]) throw new InputError(place, `[${section.name}] sets ${key} twice`, 'Remove one of them');
    if (value === '') throw new InputError(place, `${key} has no value`, 'Give one or remove the line');
    section.entries[key] = { value, place: `${place} (${key})` };
  }
  if (section) yield section;
}
