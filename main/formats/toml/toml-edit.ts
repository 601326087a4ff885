import { parse, patch } from '@decimalturn/toml-patch';
import type { AST } from 'toml-eslint-parser';
import { InputError, messageOf } from '../../../common/text/errors.js';
import type { KeyPath } from './problems.js';
import { isTable, startsWith, TomlDocument, type TomlTable } from './toml-document.js';

/** `value` undefined removes the key. */
export interface TomlEdit {
  keys: KeyPath;
  value: unknown;
}

export const dottedKey = (keys: KeyPath): string =>
  keys.map((key) => (/^[\w-]+$/.test(String(key)) ? key : tomlValue(key))).join('.');

/** A value on one line. */
export function tomlValue(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(tomlValue).join(', ')}]`;
  if (!isTable(value)) return JSON.stringify(value).replaceAll('\x7f', '\\u007f');
  const pairs = Object.entries(value).map(([key, item]) => `${dottedKey([key])} = ${tomlValue(item)}`);
  return `{ ${pairs.join(', ')} }`;
}

const spliced = (text: string, from: number, to: number, insert: string): string =>
  text.slice(0, from) + insert + text.slice(to);

const lineEnd = (text: string, offset: number): number => `${text}\n`.indexOf('\n', offset);

/** Not left to `patch`, which takes the comments beside and above the key with it. */
function removed(text: string, pair: AST.TOMLKeyValue): string {
  const [from, to] = pair.range;
  if (pair.parent.type === 'TOMLInlineTable') {
    const { body, range } = pair.parent;
    const others = body.filter((other) => other !== pair).map((other) => text.slice(...other.range));
    return spliced(text, ...range, `{ ${others.join(', ')} }`);
  }
  const end = lineEnd(text, to);
  const comment = text.slice(to, end).trim();
  return comment ? spliced(text, from, end, comment) : spliced(text, from - pair.loc.start.column, end + 1, '');
}

/** `patch` compares lists item by item, which takes seconds for a mask of thousands of pixels. */
const MAX_PATCHED_ITEMS = 100;
/** Lists as in the presets, and a header for each new table. */
const FORMAT = { bracketSpacing: false, inlineTableStart: Number.MAX_SAFE_INTEGER };

function patched(text: string, { keys, value }: TomlEdit): string {
  try {
    const root = parse(text) as TomlTable;
    const table = keys.slice(0, -1).reduce((outer, key) => (outer[key] ??= Object.create(null)) as TomlTable, root);
    table[keys.at(-1)!] = value;
    return patch(text, root, FORMAT);
  } catch (error) {
    throw new InputError(keys.join('.'), `cannot be written as TOML (${messageOf(error)})`, 'Give another value');
  }
}

/** The innermost table with a header that holds `keys`, or else the keys above all headers, and where its lines end. */
function sectionOf({ text, nodes }: TomlDocument, keys: KeyPath): { depth: number; end: number } | undefined {
  const headers = nodes.filter((entry) => entry.node.type === 'TOMLTable' && startsWith(keys, entry.keys));
  const header = headers.sort((a, b) => b.keys.length - a.keys.length).at(0);
  if (header) return { depth: header.keys.length, end: lineEnd(text, header.node.range[1]) };
  const lastAbove = nodes.findLast(({ node }) => node.parent.type === 'TOMLTopLevelTable' && node.type !== 'TOMLTable');
  return lastAbove && keys.length === 1 ? { depth: 0, end: lineEnd(text, lastAbove.node.range[1]) } : undefined;
}

function withValue(document: TomlDocument, edit: TomlEdit): string {
  const { text, nodes } = document;
  const section = sectionOf(document, edit.keys);
  if (!section) return patched(text, edit);
  const { depth, end } = section;
  const outerKeys = edit.keys.slice(0, depth + 1);
  // `patch` sees nothing after the section, or it would put a key below the comments that introduce the next one.
  if (nodes.some(({ keys, node }) => node.range[0] < end && startsWith(keys, outerKeys))) {
    return patched(text.slice(0, end), edit) + text.slice(end);
  }
  // For a new inner table it would add a header, which would stay behind when the key is removed again.
  return spliced(text, end, end, `\n${dottedKey(edit.keys.slice(depth))} = ${tomlValue(edit.value)}`);
}

function edited(text: string, edit: TomlEdit): string {
  const document = new TomlDocument(text);
  const found = document.nodes.find(
    ({ keys }) => keys.length === edit.keys.length && startsWith(keys, edit.keys),
  )?.node;
  const pair = found?.type === 'TOMLKeyValue' ? found : undefined;
  if (edit.value === undefined) return pair ? removed(text, pair) : text;
  if (pair?.value.type === 'TOMLArray' && pair.value.elements.length > MAX_PATCHED_ITEMS) {
    return spliced(text, ...pair.value.range, tomlValue(edit.value));
  }
  return withValue(document, edit);
}

/** Changes the values named and no other character, so that comments and layout stay. */
export function editToml(text: string, edits: readonly TomlEdit[]): string {
  return edits.reduce(edited, text);
}
