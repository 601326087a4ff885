import { InputError } from '../../../common/text/errors.js';
import { closestWord } from '../../../common/text/suggest.js';
import { quoted } from '../input-file.js';
import { textLines } from '../text-file.js';
import { cellsOf, type Delimiter, DELIMITERS } from './csv-rows.js';

const MAX_LINES_ABOVE_HEADER = 1000;
const COMMENT_MARK = /^\s*#+ */;

/** Powers of ten from a time column's unit to ns. */
const TIME_EXPONENTS = { ns: 0, ps: -3, us: 3, ms: 6, s: 9 };
const TIME_WORDS = ['time', 'timestamp', 't', 'ts', 'toa', 'hittime'];
const TIME_NAMES = new Map(
  TIME_WORDS.flatMap((word) => Object.entries(TIME_EXPONENTS).map(([unit, exponent]) => [word + unit, exponent])),
);

const numbered = (...words: string[]): string[] =>
  words.flatMap((word) => ['', 'id', 'number', 'no', 'nr', 'num', 'index', 'idx', 'name'].map((end) => word + end));

/** Spellings of each column, after `simplified`. The first one outranks the others. */
const NAMES = {
  plane: numbered('plane', 'detector', 'det', 'sensor', 'layer'),
  column: [...numbered('column', 'col'), 'pixelcolumn', 'pixelcol', 'pixelx', 'pixx', 'x'],
  row: [...numbered('row'), 'pixelrow', 'pixely', 'pixy', 'y'],
  charge: ['charge', 'chargee', 'chargeke', 'chargeadc', 'q', 'tot', 'adc', 'signal', 'amplitude'],
  event: numbered('event', 'evt', 'trigger'),
  time: [...TIME_NAMES.keys()],
};
type Role = keyof typeof NAMES;

/** Where a hit's values stand in a row. */
export interface CsvHeader {
  line: number;
  delimiter: Delimiter;
  names: string[];
  plane?: number;
  column: number;
  row: number;
  charge?: number;
  /** The event number, or the time if there is none. */
  clock: number;
  hasEvents: boolean;
  /** The power of ten that turns the clock column into ns. */
  clockExponent: number;
  notes: string[];
}

interface Candidate {
  line: number;
  place: string;
  delimiter: Delimiter;
  names: string[];
  matches: Record<Role, number[]>;
  rolesFound: number;
  isComment: boolean;
}

/** "Time (µs)" and "time_us" both become "timeus". */
export function simplified(name: string): string {
  return name
    .toLowerCase()
    .replace(/[µμ]/g, 'u')
    .replace(/[^\p{L}\d]/gu, '');
}

/** The power of ten from a time column's unit to ns; undefined if `name` is no time with a unit. */
export function timeExponentOf(name: string): number | undefined {
  return TIME_NAMES.get(simplified(name));
}

function candidateOf(text: string, delimiter: Delimiter, line: number, place: string): Candidate {
  // NumPy writes its header as a comment.
  const names = cellsOf(text.replace(COMMENT_MARK, ''), delimiter).map((name) => name.trim());
  const simple = names.map(simplified);
  const indicesOf = (spellings: string[]): number[] =>
    simple.flatMap((name, index) => (spellings.includes(name) ? index : []));
  const entries = Object.entries(NAMES).map(([role, spellings]): [string, number[]] => [
    role,
    indicesOf(simple.includes(spellings[0]) ? [spellings[0]] : spellings),
  ]);
  const rolesFound = entries.filter(([, indices]) => indices.length > 0).length;
  const matches = Object.fromEntries(entries) as Candidate['matches'];
  return { line, place, delimiter, names, matches, rolesFound, isComment: COMMENT_MARK.test(text) };
}

function isComplete({ matches }: Candidate): boolean {
  return matches.column.length > 0 && matches.row.length > 0 && matches.event.length + matches.time.length > 0;
}

/** Titles and comments may name columns too, so a line that looks like neither ranks higher. */
function likelihood(candidate: Candidate): number {
  const { isComment, delimiter, rolesFound } = candidate;
  return (isComplete(candidate) ? 100 : 0) + (isComment ? 0 : 20) + (delimiter === ' ' ? 0 : 10) + rolesFound;
}

function isDataBelow(header: Candidate, text: string): boolean {
  if (!isComplete(header) || COMMENT_MARK.test(text)) return false;
  return /^\W*\d/.test(cellsOf(text, header.delimiter)[header.matches.column[0]] ?? '');
}

function missingColumn({ matches, names, place }: Candidate): InputError {
  const role = (['column', 'row'] as const).find((name) => matches[name].length === 0);
  const problem = `the header ${quoted(names.join(','))} lacks ${role ? `"${role}"` : '"event" or "time_ns"'}`;
  const bareTime = role ? undefined : names.find((name) => TIME_WORDS.includes(simplified(name)));
  if (bareTime)
    return new InputError(place, problem, `Give "${bareTime}" its unit: time_ns, time_us, time_ms or time_s`);
  const guess = (role ? [role] : ['event', 'time_ns']).map((name) => closestWord(name, names)).find(Boolean);
  return new InputError(place, problem, guess ? `Is "${guess}" meant? Rename it` : 'Add or rename that column');
}

function headerOf({ line, place, delimiter, names, matches }: Candidate, path: string): CsvHeader {
  const only = (role: Role): number | undefined => {
    if (matches[role].length <= 1) return matches[role].at(0);
    const rivals = matches[role].map((index) => quoted(names[index])).join(' and ');
    const remedy = `Name exactly one column "${role === 'time' ? 'time_ns' : role}"`;
    throw new InputError(place, `${rivals} could each be the ${role}`, remedy);
  };
  const hasEvents = matches.event.length > 0;
  const clockRole = hasEvents ? 'event' : 'time';
  const roles: Role[] = ['plane', 'column', 'row', 'charge', clockRole];
  const used = roles.map(only);
  const [plane, column = 0, row = 0, charge, clock = 0] = used;

  const notes: string[] = [];
  const aliases = roles.flatMap((role, at) => {
    const index = used[at];
    return index === undefined || simplified(names[index]) === NAMES[role][0]
      ? []
      : `${quoted(names[index])} as the ${role}`;
  });
  if (aliases.length > 0) notes.push(`${path}: reading ${aliases.join(', ')}.`);
  if (hasEvents && matches.time.length > 0)
    notes.push(`${path} has event numbers and times; hits are grouped by event.`);
  const unused = names.filter((name, index) => name !== '' && !used.includes(index));
  if (unused.length > 0) notes.push(`${path}: columns not used: ${unused.map(quoted).join(', ')}.`);

  const clockExponent = timeExponentOf(names[clock]) ?? 0;
  return { line, delimiter, names, plane, column, row, charge, clock, hasEvents, clockExponent, notes };
}

/** Finds the header below any titles, comments and `sep=` line; the delimiter is the one that makes it a header. */
export function readCsvHeader(path: string): CsvHeader {
  let best: Candidate | undefined;
  let [line, isBlank] = [0, true];
  for (const { text, place } of textLines(path)) {
    if (++line > MAX_LINES_ABOVE_HEADER) break;
    if (text.trim() === '') continue;
    isBlank = false;
    if (best && isDataBelow(best, text)) break;
    for (const delimiter of DELIMITERS) {
      const candidate = candidateOf(text, delimiter, line, place);
      if (candidate.rolesFound >= 2 && (!best || likelihood(candidate) > likelihood(best))) best = candidate;
    }
  }
  if (isBlank) throw new InputError(path, 'the file is empty', 'Check that it was written or copied in full');
  if (!best) {
    const remedy = 'Begin it with a line such as "plane,column,row,charge,event", or with time_ns in place of event';
    throw new InputError(`${path}, line 1`, 'there is no header of a CSV of hits', remedy);
  }
  if (!isComplete(best)) throw missingColumn(best);
  return headerOf(best, path);
}
