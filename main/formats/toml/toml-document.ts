import { type AST, ParseError, parseTOML } from 'toml-eslint-parser';
import { type KeyPath, SetupError } from './problems.js';
import { findExcess } from './toml-limits.js';

export type TomlTable = Record<string, unknown>;
type Located = AST.TOMLTable | AST.TOMLKeyValue | AST.TOMLContentNode;

export const isTable = (value: unknown): value is TomlTable =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Date);

export const startsWith = (keys: KeyPath, prefix: KeyPath): boolean =>
  prefix.every((key, index) => keys[index] === key);

// Without a prototype, so that a key such as `constructor` is a key like any other.
const emptyTable = (): TomlTable => Object.create(null) as TomlTable;

function explain(error: ParseError, line: string): { problem: string; remedy: string } {
  const code = line.replace(/"[^"]*"|#.*/g, '""');
  if (/multiple times|redefin/i.test(error.message)) {
    return { problem: `${line.split('=')[0].trim()} is defined twice`, remedy: 'Remove or rename one of the two' };
  }
  if (/[“”„‘’«»]/.test(line[error.column] + code) || /"[^"]*[“”]\s*$/.test(line)) {
    return { problem: 'this line has typographic quotes', remedy: 'Replace them with straight quotes (")' };
  }
  if (/[−–]/.test(code))
    return { problem: 'this line has a typographic minus', remedy: 'Replace it with a hyphen (-)' };
  if (/[^\S \t]/.test(code)) return { problem: 'this line has a no-break space', remedy: 'Type an ordinary space' };
  const bare = /=\s*([+-]?[\d.]+\s*[a-zµμ°][^\s#]*|[a-z][^#]*?)\s*(#|$)/i.exec(line)?.[1];
  if (bare && /^(true|false)$/i.test(bare))
    return { problem: `${bare} is not TOML`, remedy: `Write ${bare.toLowerCase()}` };
  if (bare) return { problem: `${bare} has no quotes`, remedy: `Write "${bare}"` };
  if (/=\s*-?\d+,\d/.test(code)) return { problem: 'this number has a comma', remedy: 'Use a decimal point' };
  if (/"[^"]*\\/.test(line)) return { problem: 'a backslash starts an escape', remedy: 'Write paths with /' };
  return { problem: `this is not TOML (${error.message})`, remedy: 'Write lines like [section] and key = "value"' };
}

/** TOML text, its values, and where each of them stands. */
export class TomlDocument {
  readonly root = emptyTable();
  /** Every header, assignment and list item, in the order of the text. */
  readonly nodes: { keys: KeyPath; node: Located }[] = [];

  constructor(
    readonly text: string,
    place = 'setup',
  ) {
    for (const node of this.parse(place).body[0].body) {
      if (node.type === 'TOMLKeyValue') this.addPair([], node);
      else {
        this.nodes.push({ keys: node.resolvedKey, node });
        this.containerAt(node.resolvedKey, emptyTable);
        for (const pair of node.body) this.addPair(node.resolvedKey, pair);
      }
    }
  }

  /** Where `keys` stands, or else the nearest table around it. */
  positionOf(keys: KeyPath): { line: number; column: number } {
    for (let length = keys.length; length > 0; length--) {
      const prefix = keys.slice(0, length);
      const found = this.nodes.find((entry) => startsWith(entry.keys, prefix));
      if (found) return { line: found.node.loc.start.line, column: found.node.loc.start.column + 1 };
    }
    return { line: 1, column: 1 };
  }

  private parse(place: string): AST.TOMLProgram {
    const excess = findExcess(this.text);
    if (excess) {
      const { offset, ...reason } = excess;
      const lines = this.text.slice(0, offset).split('\n');
      throw new SetupError(place, [{ line: lines.length, column: lines.at(-1)!.length + 1, path: '', ...reason }]);
    }
    try {
      return parseTOML(this.text, { tomlVersion: '1.1' });
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
      const position = { line: error.lineNumber, column: error.column + 1, path: '' };
      throw new SetupError(place, [{ ...position, ...explain(error, this.text.split('\n')[position.line - 1] ?? '') }]);
    }
  }

  private containerAt(keys: KeyPath, createLast: () => unknown): void {
    let container = this.root;
    keys.forEach((key, index) => {
      const next = keys[index + 1];
      container[key] ??= next === undefined ? createLast() : typeof next === 'number' ? [] : emptyTable();
      container = container[key] as TomlTable;
    });
  }

  private addPair(table: KeyPath, node: AST.TOMLKeyValue): void {
    const keys = [...table, ...node.key.keys.map((key) => (key.type === 'TOMLBare' ? key.name : key.value))];
    this.nodes.push({ keys, node });
    this.addValue(keys, node.value);
  }

  private addValue(keys: KeyPath, node: AST.TOMLContentNode): void {
    if (node.type === 'TOMLValue') return this.containerAt(keys, () => node.value);
    this.containerAt(keys, node.type === 'TOMLArray' ? () => [] : emptyTable);
    if (node.type === 'TOMLInlineTable') return node.body.forEach((pair) => this.addPair(keys, pair));
    node.elements.forEach((element, index) => {
      this.nodes.push({ keys: [...keys, index], node: element });
      this.addValue([...keys, index], element);
    });
  }
}
