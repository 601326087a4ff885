import { InputError } from '../../common/errors.js';
import { isBareNumber } from '../../common/parameter-text.js';
import { type Quantity, type ResultsChoice, RUN_TAGS } from '../../common/review.js';
import { parseQuantity } from '../../common/units.js';
import { joined, type Quantities, type Sql, sqlOf } from './quantities.js';

const STATUSES = ['running', 'complete', 'incomplete', 'interrupted'];
const TERM = /([-!]?)(?:["“„]([^"”“]*)["”“]?|([\p{L}_][\w.\p{L}-]*)\s*(<=|>=|!=|==?|<|>|≤|≥)\s*(\S*)|(\S+))/gu;
const OPERATORS: Partial<Record<string, string>> = { '==': '=', '≤': '<=', '≥': '>=' };
const RUN_LIST = /^\d{1,9}(?:[-–]\d{1,9})?(?:,\d{1,9}(?:[-–]\d{1,9})?)*,?$/;
/** Values that went through a change of unit still count as equal. */
const TOLERANCE = 1e-9;

const WORDS = `concat_ws(' ', setup_name, mode, comment, problem, flags_json,
  datetime(started_at_ms / 1000, 'unixepoch', 'localtime'),
  (SELECT group_concat(text, ' ') FROM notes WHERE notes.run = runs.run))`;

/** The SQL function `fold`: SQLite's own `lower` knows ASCII only. */
export const fold = (text: unknown): string => String(text).normalize().toLowerCase();

function numberOf(text: string, { name, unit }: Quantity): number | undefined {
  if (name === 'started') {
    // A date alone would be read as UTC.
    const timeMs = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text.includes('T') ? text : `${text}T00:00`) : NaN;
    if (Number.isNaN(timeMs)) throw new InputError(name, `"${text}" is no time`, 'Write it like 2026-05-17T22:00');
    return timeMs;
  }
  const bare =
    unit && text.endsWith(unit) && isBareNumber(text.slice(0, -unit.length)) ? text.slice(0, -unit.length) : text;
  if (isBareNumber(bare)) return Number(bare.replace('−', '-'));
  if (!unit) return undefined;
  try {
    return parseQuantity(text, unit, name);
  } catch (error) {
    // Some results have a unit without multiples, such as per cent.
    if (error instanceof InputError) throw error;
    return undefined;
  }
}

function comparison(quantity: Quantity, operator: string, text: string, results: ResultsChoice): Sql {
  const { text: left, values } = sqlOf(quantity, results);
  const isEquality = operator === '=' || operator === '!=';
  const value = text === '' ? undefined : numberOf(text, quantity);
  if (value !== undefined) {
    if (!isEquality) return { text: `${left} ${operator} ?`, values: [...values, value] };
    const slack = TOLERANCE * Math.abs(value);
    const between = `${left} ${operator === '=' ? '' : 'NOT'} BETWEEN ? AND ?`;
    return { text: between, values: [...values, value - slack, value + slack] };
  }
  if (text !== '' && isEquality && quantity.kind === 'setting') {
    return { text: `fold(${left}) ${operator} ?`, values: [...values, fold(text)] };
  }
  const example = `${quantity.name}${operator}2.5${quantity.unit}`;
  throw new InputError(
    quantity.name,
    text ? `"${text}" is not a number` : 'a value is missing',
    `Write it like ${example}`,
  );
}

function runList(word: string): Sql | undefined {
  if (!RUN_LIST.test(word)) return undefined;
  const ranges = word
    .split(',')
    .filter(Boolean)
    .map((range) => range.split(/[-–]/).map(Number));
  // 2026-05 is a month.
  if (ranges.some(([first, last]) => first > last)) return undefined;
  const parts = ranges.map(([first, last = first]) => ({ text: 'runs.run BETWEEN ? AND ?', values: [first, last] }));
  return joined(parts, ' OR ');
}

function containing(words: string): Sql {
  return { text: `instr(fold(${WORDS}), ?) > 0`, values: [fold(words)] };
}

function wordCondition(word: string): Sql {
  const folded = fold(word);
  if (folded === 'untagged') return { text: 'tag IS NULL', values: [] };
  if (RUN_TAGS.some((tag) => tag === folded)) return { text: 'tag = ?', values: [folded] };
  if (STATUSES.includes(folded)) return { text: 'status = ?', values: [folded] };
  return runList(word) ?? containing(word);
}

/** The condition that a search sets: all its terms must hold. docs/review.md has the grammar. */
export async function conditionOf(search: string, quantities: Quantities, results: ResultsChoice): Promise<Sql> {
  const conditions: Sql[] = [{ text: 'TRUE', values: [] }];
  for (const [, negation, phrase, name, operator, value, word] of search
    .replace(/(?<=\d),\s+(?=\d)/g, ',')
    .matchAll(TERM)) {
    let term: Sql;
    if (phrase !== undefined) term = containing(phrase);
    else if (name === undefined) term = wordCondition(word);
    else term = comparison(await quantities.find(name), OPERATORS[operator] ?? operator, value, results);
    conditions.push({ ...term, text: `(${term.text}) IS ${negation ? 'NOT ' : ''}TRUE` });
  }
  return joined(conditions, ' AND ');
}
