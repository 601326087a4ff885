import type { AST } from 'toml-eslint-parser';
import type { KeyPath } from './problems.js';
import { isTable, startsWith, TomlDocument } from './toml-document.js';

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

function inserted({ text, nodes }: TomlDocument, { keys, value }: TomlEdit): string {
  const pairFrom = (depth: number): string => `${dottedKey(keys.slice(depth))} = ${tomlValue(value)}`;
  const tables = nodes.flatMap(({ keys: own, node }) => {
    const table = node.type === 'TOMLKeyValue' ? node.value : node;
    const isAround = (table.type === 'TOMLTable' || table.type === 'TOMLInlineTable') && startsWith(keys, own);
    return isAround ? [{ depth: own.length, table }] : [];
  });
  const nearest = tables.sort((a, b) => b.depth - a.depth).at(0);
  if (nearest) {
    const { table, depth } = nearest;
    const last = table.body.at(-1);
    if (table.type === 'TOMLInlineTable') {
      const at = last ? last.range[1] : table.range[0] + 1;
      return spliced(text, at, at, `${last ? ',' : ''} ${pairFrom(depth)}`);
    }
    const at = lineEnd(text, (last ?? table.key).range[1]);
    return spliced(text, at, at, `\n${pairFrom(depth)}`);
  }
  // A table that dotted keys have opened at the top cannot have a header as well.
  const topPairs = nodes.filter(({ node }) => node.type === 'TOMLKeyValue' && node.parent.type === 'TOMLTopLevelTable');
  if (keys.length === 1 || topPairs.some((pair) => pair.keys[0] === keys[0])) {
    const last = topPairs.at(-1);
    const at = last && lineEnd(text, last.node.range[1]);
    return at === undefined ? `${pairFrom(0)}\n${text}` : spliced(text, at, at, `\n${pairFrom(0)}`);
  }
  return `${text.trimEnd()}\n\n[${dottedKey(keys.slice(0, -1))}]\n${pairFrom(keys.length - 1)}\n`;
}

/** The item of a list, if the keys end in an index. */
function itemAt({ nodes }: TomlDocument, keys: KeyPath): AST.TOMLContentNode | undefined {
  const index = keys.at(-1);
  const list = nodes.find((found) => found.keys.length === keys.length - 1 && startsWith(keys, found.keys))?.node;
  const isList = typeof index === 'number' && list?.type === 'TOMLKeyValue' && list.value.type === 'TOMLArray';
  return isList ? (list.value as AST.TOMLArray).elements[index] : undefined;
}

function edited(text: string, edit: TomlEdit): string {
  const document = new TomlDocument(text);
  const pair = document.nodes.find(({ keys }) => keys.length === edit.keys.length && startsWith(keys, edit.keys))?.node;
  const item = itemAt(document, edit.keys);
  if (item && edit.value !== undefined) return spliced(text, ...item.range, tomlValue(edit.value));
  if (pair?.type !== 'TOMLKeyValue') return edit.value === undefined ? text : inserted(document, edit);
  return edit.value === undefined ? removed(text, pair) : spliced(text, ...pair.value.range, tomlValue(edit.value));
}

/** Changes the values named and no other character, so that comments and layout stay. */
export function editToml(text: string, edits: readonly TomlEdit[]): string {
  return edits.reduce(edited, text);
}
