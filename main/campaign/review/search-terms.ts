import { InputError } from '../../../common/text/errors.js';
import { attempt } from '../../../common/parameters/number-list.js';
import { type Quantity, type ResultsChoice, RUN_TAGS } from '../../../common/review/review.js';
import { FLAG_LABELS, SIMULATED_LABEL } from '../../../common/runs/run-labels.js';
import { hasDoubtfulComma, isUnit, parseQuantity, readNumber } from '../../../common/parameters/units.js';
import { fold } from '../store/database.js';
import { joined, type Quantities, type Sql, sqlOf } from './quantities.js';

const STATUSES = ['running', 'complete', 'incomplete', 'interrupted'];
const PHRASE = /["“„](?<phrase>[^"”“]*)["”“]?/u;
/** Narrow spaces group the digits of a count that was copied from the table. */
const COMPARISON = /(?<name>[\p{L}_][\w.\p{L}-]*)\s*(?<operator><=|>=|!=|==?|<|>|≤|≥)\s*(?<value>(?:\S|\u202f)*)/u;
/** Run numbers may have a space after each comma. */
const WORD = /(?<word>(?:[\d,–-]*\d,\s+(?=\d))*\S+)/u;
const TERM = new RegExp(`(?<negation>[-!]?)(?:${PHRASE.source}|${COMPARISON.source}|${WORD.source})`, 'gu');
const OPERATORS: Partial<Record<string, string>> = { '==': '=', '≤': '<=', '≥': '>=' };
const RUN_LIST = /^\d{1,9}(?:[-–]\d{1,9})?(?:,\d{1,9}(?:[-–]\d{1,9})?)*,?$/;
/** Values that went through a change of unit still count as equal. */
const TOLERANCE = 1e-9;

/** What the table shows of a run in words, with its notes, its problem, and its mode and flags as exports spell them. */
const WORDS: Sql = {
  text: `concat_ws(' ', setup_name, iif(mode = 'LIVE', NULL, ?), mode, status, tag, comment,
    (SELECT group_concat(ifnull(? ->> value, replace(value, '-', ' ')), ', ') FROM json_each(flags_json)),
    iif(instr(flags_json, '"sampled"'), 'of a sample', NULL),
    problem, flags_json, datetime(started_at_ms / 1000, 'unixepoch', 'localtime'),
    (SELECT group_concat(text, ' ') FROM notes WHERE notes.run = runs.run))`,
  values: [SIMULATED_LABEL, JSON.stringify(FLAG_LABELS)],
};

function numberOf(text: string, { name, unit, kind }: Quantity): number | undefined {
  if (name === 'started') {
    // A date alone would be read as UTC.
    const timeMs = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(/[T ]/.test(text) ? text : `${text}T00:00`) : NaN;
    if (Number.isNaN(timeMs)) throw new InputError(name, `"${text}" is no time`, 'Write it like 2026-05-17T22:00');
    return timeMs;
  }
  if (unit && isUnit(unit, unit)) return parseQuantity(text, unit, name, { bareUnit: unit });
  // Some results have a unit without multiples, such as pixels.
  const number = attempt(() => readNumber(unit && text.endsWith(unit) ? text.slice(0, -unit.length) : text, name));
  if (!(number instanceof InputError)) return number.value;
  // A setting without a unit may be a text, such as a serial number.
  if (hasDoubtfulComma(text) && kind !== 'setting') throw number;
  return undefined;
}

/** Whether the word after a value belongs to it: the unit in `700 mV`, or the hour in `2026-05-17 22:00`. */
function continues(value: string, word: string, { name, unit }: Quantity): boolean {
  if (name === 'started') return /^[\d-]+$/.test(value) && /^\d\d:\d\d/.test(word);
  if (!/^[+−-]?[\d.]/.test(value) || !/[\d.]$/.test(value)) return false;
  // No run number begins with a zero, so this is a group of digits.
  return /^0\d\d$/.test(word) || (unit !== '' && (word === unit || isUnit(word, unit)));
}

function comparison(quantity: Quantity, operator: string, text: string, results: ResultsChoice): Sql {
  const { text: left, values } = sqlOf(quantity, results);
  const isEquality = operator === '=' || operator === '!=';
  const value = text === '' ? undefined : numberOf(text, quantity);
  if (value !== undefined) {
    if (!isEquality) return { text: `${left} ${operator} ?`, values: [...values, value] };
    const slack = TOLERANCE * Math.abs(value);
    // A text may look like a number.
    const equal = `(${left} BETWEEN ? AND ? OR fold(${left}) = ?)`;
    return {
      text: operator === '=' ? equal : `NOT ${equal}`,
      values: [...values, value - slack, value + slack, ...values, fold(text)],
    };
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
  return { text: `instr(fold(${WORDS.text}), ?) > 0`, values: [...WORDS.values, fold(words)] };
}

function wordCondition(word: string): Sql {
  const folded = fold(word);
  if (folded === 'untagged') return { text: 'tag IS NULL', values: [] };
  if (RUN_TAGS.some((tag) => tag === folded)) return { text: 'tag = ?', values: [folded] };
  if (STATUSES.includes(folded)) return { text: 'status = ?', values: [folded] };
  const scan = /^scan\/(\d{1,9})$/.exec(folded)?.[1];
  if (scan !== undefined)
    return {
      text: "runs.run IN (SELECT run FROM scan_points WHERE scan = ? AND status != 'skipped')",
      values: [Number(scan)],
    };
  return runList(word.replace(/\s/g, '')) ?? containing(word);
}

/** The condition that a search sets: all its terms must hold. docs/review.md has the grammar. */
export async function conditionOf(search: string, quantities: Quantities, results: ResultsChoice): Promise<Sql> {
  const conditions: Sql[] = [{ text: 'TRUE', values: [] }];
  const terms = [...search.matchAll(TERM)].map(({ groups }) => groups as Partial<Record<string, string>>);
  while (terms.length > 0) {
    const { negation, phrase, name, operator = '', value = '', word = '' } = terms.shift()!;
    let term: Sql;
    if (phrase !== undefined) term = containing(phrase);
    else if (name === undefined) term = wordCondition(word);
    else {
      const quantity = await quantities.find(name);
      let text = value;
      while (terms[0]?.word && !terms[0].negation && continues(text, terms[0].word, quantity))
        text += ` ${terms.shift()!.word}`;
      term = comparison(quantity, OPERATORS[operator] ?? operator, text, results);
    }
    conditions.push({ ...term, text: `(${term.text}) IS ${negation ? 'NOT ' : ''}TRUE` });
  }
  return joined(conditions, ' AND ');
}
