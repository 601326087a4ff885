import { resolve, sep } from 'node:path';
import { parseQuantity } from '../../../common/parameters/units.js';
import { InputError } from '../../../common/text/errors.js';
import { closestWord } from '../../../common/text/suggest.js';

export const ROLES = ['plane', 'column', 'row', 'charge', 'event', 'time'] as const;
export type Role = (typeof ROLES)[number];

const FLAG = '--columns';
const EXAMPLE = `Write it like ${FLAG} 'plane=Layer:from1,column=Col,row=Row,time=TS:25ns'`;
const KEYS = new Map<string, Role | 'table'>([
  ...ROLES.map((role) => [role, role] as const),
  ...(['table', 'tree', 'dataset'] as const).map((key) => [key, 'table'] as const),
  ['layer', 'plane'],
  ['col', 'column'],
  ['tot', 'charge'],
  ['trigger', 'event'],
]);
const FILE_IN_FRONT = new RegExp(`^(?:(.+?):)??(\\s*(?:${[...KEYS.keys()].join('|')})\\s*=.*)$`, 'is');
const COUNTING = /^from[ -]?([01])$/i;
const ONLY = /^only\s*=(.+)$/i;
const TICK = /^([\d.]+ ?([fpnuµm]?s|[kmg]?hz)|[pnuµm]s)$/i;
const [SHORTEST_TICK_NS, LONGEST_TICK_NS] = [1e-6, 1e10];
const MAX_COUNTER_BITS = 52;

/** What the user has said about one role. */
export interface RoleChoice {
  name?: string;
  /** From 1. */
  position?: number;
  isAbsent?: boolean;
  firstIndex?: 0 | 1;
  /** The labels of the planes that are used. Numbers stand for the geometry's planes in this order. */
  only?: string[];
  tickNs?: number;
  /** The width of a time counter that wraps; Infinity if the user says that it does not. */
  counterBits?: number;
}

/** What `--columns` says about one file. */
export interface ColumnChoices extends Partial<Record<Role, RoleChoice>> {
  /** The ROOT tree or HDF5 dataset. */
  table?: string;
}

/** Whether the user has said which column it is. */
export const isChosen = (choice?: RoleChoice): boolean => choice?.name !== undefined || choice?.position !== undefined;

/** Splits at a mark, except between double quotes. */
const splitAt = (mark: string, text: string): string[] =>
  text.split(new RegExp(`${mark}(?=(?:[^"]*"[^"]*")*[^"]*$)`)).map((part) => part.trim());

const unquoted = (text: string): string => text.replace(/^"(.*)"$/s, '$1');

/** A unit, the length of a tick, or a clock's frequency. */
function tickNsOf(text: string): number {
  const quantity = /^[\d.+-]/.test(text) ? text : `1${text}`;
  const tickNs = /hz$/i.test(text) ? 1e9 / parseQuantity(quantity, 'Hz', FLAG) : parseQuantity(quantity, 'ns', FLAG);
  if (tickNs >= SHORTEST_TICK_NS && tickNs <= LONGEST_TICK_NS) return tickNs;
  throw new InputError(FLAG, `a tick of "${text}" is not between 1 fs and 10 s`, 'Write it like 25ns or 40MHz');
}

function detailOf(role: Role, text: string): RoleChoice {
  const counting = COUNTING.exec(text);
  const isCounted = role === 'plane' || role === 'column' || role === 'row';
  if (counting && isCounted) return { firstIndex: counting[1] === '1' ? 1 : 0 };
  const only = ONLY.exec(text)?.[1].split('+');
  if (only && role === 'plane') return { only: only.map((label) => label.trim()) };
  if (role === 'time' && !counting) {
    if (/^no-?wrap$/i.test(text)) return { counterBits: Infinity };
    const bits = /^(\d+)[ -]?bits?$/i.exec(text);
    if (!bits) return { tickNs: tickNsOf(text) };
    const counterBits = Number(bits[1]);
    if (counterBits >= 2 && counterBits <= MAX_COUNTER_BITS) return { counterBits };
  }
  const timeDetails = `a unit, a tick such as 25ns or 40MHz, and 2bit to ${MAX_COUNTER_BITS}bit or nowrap`;
  const countings = `:from0 or :from1${role === 'plane' ? ', and :only=A+B' : ''}`;
  const details = isCounted ? countings : role === 'time' ? timeDetails : 'only a name';
  const remedy = `It takes ${details}. Put double quotes around a name that holds a colon`;
  throw new InputError(FLAG, `":${text}" does not apply to the ${role}`, remedy);
}

function choiceOf(role: Role, text: string): RoleChoice {
  const parts = splitAt(':', text);
  // In plane=from1 and time=25ns the column is left to be found by its name.
  if (COUNTING.test(parts[0]) || ONLY.test(parts[0]) || (role === 'time' && TICK.test(parts[0]))) parts.unshift('');
  const [name, ...details] = parts;
  if (details.length === 0 && /^(none|-|)$/i.test(name)) {
    if (role !== 'column' && role !== 'row') return { isAbsent: true };
    throw new InputError(FLAG, `a hit needs its ${role}`, 'Name the column that holds it');
  }
  let choice: RoleChoice = name === '' ? {} : { name: unquoted(name) };
  if (/^#?\d+$/.test(name)) choice = { position: Number(name.replace('#', '')) };
  if (choice.position === 0) throw new InputError(FLAG, `there is no position "${name}"`, 'The first column is 1');
  for (const detail of details.map((part) => detailOf(role, part))) {
    if (Object.keys(detail).some((key) => key in choice))
      throw new InputError(FLAG, `"${role}=${text}" says the same thing twice`, 'Keep one of the two');
    Object.assign(choice, detail);
  }
  return choice;
}

function parse(text: string): { file?: string; choices: ColumnChoices } {
  const [, file, list = text] = (FILE_IN_FRONT.exec(text) ?? []) as (string | undefined)[];
  if (list.split('"').length % 2 === 0) throw new InputError(FLAG, `a quote is not closed in '${text}'`, EXAMPLE);
  const choices: ColumnChoices = {};
  for (const item of splitAt(',', list.replace(/,\s*$/, ''))) {
    const match = /^([^=]*?)\s*=\s*(.*)$/s.exec(item);
    if (!match) throw new InputError(FLAG, `"${item}" is not of the form ROLE=NAME`, EXAMPLE);
    const [, word, value] = match;
    const key = KEYS.get(word.toLowerCase());
    if (!key) {
      const guess = closestWord(word, KEYS.keys());
      const remedy = `${guess ? `Did you mean ${guess}? ` : ''}Put one of ${ROLES.join(', ')}, table or tree before the "="`;
      throw new InputError(FLAG, `"${word}" is no role of a column`, remedy);
    }
    if (key in choices) throw new InputError(FLAG, `the ${key} is given twice in '${text}'`, 'Keep one of the two');
    if (key !== 'table') choices[key] = choiceOf(key, value);
    else if (value === '') throw new InputError(FLAG, `"${item}" lacks a name`, 'Name the tree or dataset');
    else choices.table = unquoted(value);
  }
  return { file: file?.trim(), choices };
}

/** By its whole path, or by the end of it. */
const namesFile = (file: string, path: string): boolean =>
  resolve(file) === resolve(path) || resolve(path).endsWith(sep + file);

/** Throws unless each `--columns` is well formed and, if `paths` are given, is meant for one of them. Opens no file. */
export function checkColumns(texts: readonly string[], paths?: readonly string[]): void {
  for (const { file } of texts.map(parse)) {
    if (file === undefined || !paths || paths.some((path) => namesFile(file, path))) continue;
    throw new InputError(FLAG, `"${file}" is not among the hit files`, `Put one of ${paths.join(', ')} in front`);
  }
}

/** What is said about a file by name outranks what is said about all. A choice that names no column adds to the earlier one. */
export function columnChoicesFor(path: string, texts: readonly string[]): ColumnChoices {
  const parsed = texts.map(parse);
  const general = parsed.filter(({ file }) => file === undefined);
  const own = parsed.filter(({ file }) => file !== undefined && namesFile(file, path));
  const all: ColumnChoices = {};
  for (const { choices } of [...general, ...own]) {
    if (choices.table !== undefined) all.table = choices.table;
    for (const role of ROLES) {
      const choice = choices[role];
      if (!choice) continue;
      all[role] = isChosen(choice) || choice.isAbsent || all[role]?.isAbsent ? choice : { ...all[role], ...choice };
    }
  }
  return all;
}
