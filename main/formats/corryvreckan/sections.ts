import { InputError } from '../../../common/text/errors.js';
import { quoted } from '../input-file.js';
import { textLines } from '../text-file.js';
import type { Remarks } from './remarks.js';

const MAX_LINES = 10_000;

export interface Entry {
  /** Without its comment; quotes are still in place. */
  value: string;
  /** File, line and key. */
  place: string;
}

export interface Section {
  name: string;
  place: string;
  entries: Map<string, Entry>;
}

/** A comment mark inside quotes is text; a semicolon opens a comment only at the start or after a blank. */
function withoutComment(line: string): string {
  return line.replace(/("[^"]*"|'[^']*')|(?:#|(?:^|\s);).*/g, '$1').trim();
}

function* writtenSections(path: string, remarks: Remarks): Generator<Section, void> {
  let section: Section | undefined;
  let lines = 0;
  for (const { text, place } of textLines(path)) {
    if (++lines > MAX_LINES) {
      throw new InputError(path, `a geometry has at most ${MAX_LINES} lines`, 'Check that this is the right file');
    }
    const line = withoutComment(text.replace(/[“”„]/g, '"').replace(/[‘’]/g, "'"));
    if (line === '') continue;
    const name = /^\[([^[\]]*)\]$/.exec(line)?.[1].trim();
    if (name) {
      if (section) yield section;
      section = { name, place, entries: new Map() };
      continue;
    }
    const assignment = /^([a-z][\w.:]*)\s*=(.*)$/i.exec(line);
    if (!assignment) {
      const remedy = 'Write "[name]" or "key = value", or begin a comment with #';
      throw new InputError(place, `${quoted(line)} is not a line of a Corryvreckan geometry`, remedy);
    }
    const [key, value] = [assignment[1], assignment[2].trim()];
    if (!section) throw new InputError(place, `${quoted(key)} belongs to no detector`, 'Put a "[name]" line above it');
    if (value === '') throw new InputError(place, `${quoted(key)} has no value`, 'Give one or remove the line');
    if (section.entries.has(key)) remarks.add(section, `${key} is set more than once, and the last value counts`);
    section.entries.set(key, { value, place: `${place} (${key})` });
  }
  if (section) yield section;
}

/** A second section that contradicts the first is most likely another device, copied and not renamed. */
function merge(first: Section, again: Section, remarks: Remarks): void {
  const squeezed = ({ value }: Entry): string => value.replace(/[\s"']/g, '');
  for (const [key, entry] of again.entries) {
    if (squeezed(first.entries.get(key) ?? entry) !== squeezed(entry)) {
      const problem = `[${first.name}] appears twice, with another ${key}`;
      throw new InputError(again.place, problem, 'Give each device its own name, or remove one of the two');
    }
    first.entries.set(key, entry);
  }
  remarks.add(first, 'the section is repeated, and is read as one device. Corryvreckan would refuse it');
}

/** Reads `[section]` and `key = value` lines. */
export function readSections(path: string, remarks: Remarks): Section[] {
  const sections = new Map<string, Section>();
  for (const section of writtenSections(path, remarks)) {
    const first = sections.get(section.name);
    if (first) merge(first, section, remarks);
    else sections.set(section.name, section);
  }
  return [...sections.values()];
}
