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
  return pairs.length > 0 ? `{ ${pairs.join(', ')} }` : '{}';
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
  const root = parse(text) as TomlTable;
  const table = keys.slice(0, -1).reduce((outer, key) => (outer[key] ??= Object.create(null)) as TomlTable, root);
  table[keys.at(-1)!] = value;
  return patch(text, root, FORMAT);
}

/** `keys` lead on from `node`. `patch` is shown this value alone, so it neither reads nor tidies anything around it. */
function replaced(text: string, node: AST.TOMLContentNode, { keys, value }: TomlEdit): string {
  const items = node.type === 'TOMLArray' ? node.elements : undefined;
  const indexed = typeof keys[0] === 'number' ? items?.at(keys[0]) : undefined;
  if (indexed) return replaced(text, indexed, { keys: keys.slice(1), value });
  if (keys.length === 0 && (node.type !== 'TOMLValue' || typeof value === 'object')) {
    if (!items || !Array.isArray(value) || Math.max(items.length, value.length) > MAX_PATCHED_ITEMS) {
      return spliced(text, ...node.range, tomlValue(value));
    }
    // `patch` moves a comment with its value. That suits a mask's pixels, but not the x, y and z of a position.
    if (items.length === value.length && !value.some(Array.isArray)) {
      return items.reduceRight((rest, item, index) => replaced(rest, item, { keys, value: value[index] }), text);
    }
  }
  const pair = patched(`value = ${text.slice(...node.range)}`, { keys: ['value', ...keys], value });
  return spliced(text, ...node.range, pair.slice('value = '.length));
}

/** The innermost table with a header that holds `keys`, or else the keys above all headers, and where its lines end. */
function sectionOf({ text, nodes }: TomlDocument, keys: KeyPath): { depth: number; end: number } | undefined {
  const headers = nodes.filter((entry) => entry.node.type === 'TOMLTable' && startsWith(keys, entry.keys));
  const header = headers.sort((a, b) => b.keys.length - a.keys.length).at(0);
  if (header) return { depth: header.keys.length, end: lineEnd(text, header.node.range[1]) };
  const above = nodes.filter(({ node }) => node.parent.type === 'TOMLTopLevelTable' && node.type !== 'TOMLTable');
  const belongsAbove = above.some((pair) => keys.length === 1 || pair.keys[0] === keys[0]);
  return belongsAbove ? { depth: 0, end: lineEnd(text, above.at(-1)!.node.range[1]) } : undefined;
}

function withValue(document: TomlDocument, { keys, value }: TomlEdit): string {
  const { text, nodes } = document;
  const pairs = nodes.filter((entry) => entry.node.type === 'TOMLKeyValue' && startsWith(keys, entry.keys));
  const holder = pairs.sort((a, b) => b.keys.length - a.keys.length).at(0);
  if (holder?.node.type === 'TOMLKeyValue') {
    return replaced(text, holder.node.value, { keys: keys.slice(holder.keys.length), value });
  }
  const section = sectionOf(document, keys);
  if (!section) return patched(text, { keys, value });
  // `patch` would put the key below the comments that introduce the next section, or add a header that outlives it.
  const { depth, end } = section;
  return spliced(text, end, end, `\n${dottedKey(keys.slice(depth))} = ${tomlValue(value)}`);
}

/** A table that has a header or dotted keys is no value of the text. Its keys are edited one by one. */
function editsOfKeys({ nodes }: TomlDocument, { keys, value = {} }: TomlEdit): TomlEdit[] | undefined {
  const within = nodes.filter((entry) => startsWith(entry.keys, keys));
  const isValue = nodes.some((entry) => entry.node.type === 'TOMLKeyValue' && startsWith(keys, entry.keys));
  if (isValue || within.length === 0 || !isTable(value)) return undefined;
  const names = new Set([...Object.keys(value), ...within.flatMap((entry) => entry.keys[keys.length] ?? [])]);
  return [...names].map((name) => ({
    keys: [...keys, name],
    value: Object.hasOwn(value, name) ? value[name] : undefined,
  }));
}

function edited(text: string, edit: TomlEdit): string {
  const document = new TomlDocument(text);
  const ofKeys = editsOfKeys(document, edit);
  if (ofKeys) return editToml(text, ofKeys);
  if (edit.value === undefined) {
    const found = document.nodes.find(({ keys }) => keys.length === edit.keys.length && startsWith(keys, edit.keys));
    return found?.node.type === 'TOMLKeyValue' ? removed(text, found.node) : text;
  }
  try {
    return withValue(document, edit);
  } catch (error) {
    throw new InputError(edit.keys.join('.'), `cannot be written as TOML (${messageOf(error)})`, 'Give another value');
  }
}

/** Changes the values named and no other character, so that comments and layout stay. */
export function editToml(text: string, edits: readonly TomlEdit[]): string {
  return edits.reduce(edited, text);
}
