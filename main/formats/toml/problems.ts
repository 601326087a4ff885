import { InputError } from '../../../common/text/errors.js';
import { closestWord } from '../../../common/text/suggest.js';

/** The keys that lead to a value in the TOML: `['planes', 'dut', 'threshold']`. */
export type KeyPath = readonly (string | number)[];

/** One reason to refuse a setup. Lines and columns count from 1. */
export interface SetupProblem {
  line: number;
  column: number;
  /** The parameter's path, `dut.threshold`; empty for the file as a whole. */
  path: string;
  problem: string;
  remedy: string;
}

export type Report = (keys: KeyPath, problem: string, remedy: string) => void;

const MAX_PROBLEMS_SHOWN = 10;

/** A refused setup. The message gives the first problems; `problems` has all of them. */
export class SetupError extends InputError {
  constructor(
    place: string,
    readonly problems: SetupProblem[],
    { hasLines = true } = {},
  ) {
    const placeOf = ({ line, path }: SetupProblem): string =>
      (hasLines ? [place, `line ${line}`, path] : [path || place]).filter(Boolean).join(', ');
    super(placeOf(problems[0]), problems[0].problem, problems[0].remedy);
    const lines = problems.slice(0, MAX_PROBLEMS_SHOWN).map((one) => `${placeOf(one)}: ${one.problem}. ${one.remedy}.`);
    if (problems.length > lines.length) lines.push(`There are ${problems.length - lines.length} more problems.`);
    this.message = lines.join('\n');
  }
}

export function suggestion(word: string, candidates: readonly string[]): string {
  if (candidates.length === 0) return 'There are none to choose from, so leave it out';
  const guess = closestWord(word, candidates);
  return guess ? `Try ${guess}` : `Use one of ${candidates.join(', ')}`;
}

/** Sections whose tables have names of the user's choice. */
export const NAMED_SECTIONS = ['planes', 'devices', 'passive'];

export function parameterPath(keys: KeyPath): string {
  return (keys.length > 1 && NAMED_SECTIONS.includes(String(keys[0])) ? keys.slice(1) : keys).join('.');
}
