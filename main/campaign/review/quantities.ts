import { InputError } from '../../../common/text/errors.js';
import type { Quantity, QuantityValue, ResultsChoice } from '../../../common/review/review.js';
import { closestWord } from '../../../common/text/suggest.js';
import type { Connection } from '../store/connection.js';
import { SettingIndex } from './setting-index.js';

/** A piece of a statement over `runs LEFT JOIN run_tags`, with the values of its question marks. */
export interface Sql {
  text: string;
  values: QuantityValue[];
}

const column = (name: string, title: string, unit: string, text: string): [string, Quantity & { text: string }] => [
  name,
  { name, title, unit, kind: 'run', text },
];

const COLUMNS = new Map([
  column('run', 'Run', '', 'runs.run'),
  column('started', 'Start', '', 'started_at_ms'),
  column('duration', 'Duration', 's', '(ended_at_ms - started_at_ms) / 1000.0'),
  column('events', 'Events', '', 'events'),
  column('size', 'Size', 'B', 'bytes'),
  column('lost_packets', 'Lost packets', '', 'lost_packets'),
]);

/** The numbers that runs can be searched, sorted and plotted by. */
export class Quantities {
  readonly settings: SettingIndex;

  constructor(private readonly database: Connection) {
    this.settings = new SettingIndex(database);
  }

  /** `hasChanged` is true for all but the settings that have had one value only. No run has a value of one that `isEmpty`. */
  async list(): Promise<(Quantity & { hasChanged: boolean; isEmpty?: boolean })[]> {
    await this.settings.update();
    const valued = this.database.prepare('SELECT 1 FROM run_figures WHERE id = ? AND value IS NOT NULL');
    const isEmpty = ({ name }: Quantity): boolean => !COLUMNS.has(name) && !valued.get(name);
    const measured = this.measured().map((quantity) => ({ ...quantity, hasChanged: true, isEmpty: isEmpty(quantity) }));
    const names = new Set(measured.map(({ name }) => name));
    return [...measured, ...this.settings.list().filter(({ name }) => !names.has(name))];
  }

  async find(name: string): Promise<Quantity> {
    const isNamed = (quantity: Quantity): boolean => quantity.name === name;
    const measured = this.measured().find(isNamed);
    if (measured) return measured;
    const all = await this.list();
    const found = all.find(isNamed) ?? all.find((quantity) => quantity.name.toLowerCase() === name.toLowerCase());
    if (found) return found;
    const names = all.map((quantity) => quantity.name);
    const guess = closestWord(name, names) ?? names.filter((other) => other.endsWith(`.${name}`)).join(' or ');
    const remedy = guess ? `Try ${guess}` : 'Name a result such as dut.efficiency, or a setting such as dut.threshold';
    throw new InputError(name, 'no run has a result or setting of this name', remedy);
  }

  /** All but the settings, whose index takes time to bring up to date. */
  measured(): Quantity[] {
    const results = this.database
      .prepare<[], Quantity>("SELECT id AS name, title, unit, 'result' AS kind FROM figure_kinds ORDER BY rowid")
      .all();
    const columns = [...COLUMNS.values()].map(({ name, title, unit, kind }) => ({ name, title, unit, kind }));
    return [...columns.filter(({ name }) => !results.some((result) => result.name === name)), ...results];
  }
}

/** The re-analysis whose results stand for a run's, or NULL. The index of settings must be up to date. */
export function analysisSql(results: ResultsChoice): string {
  return results === 'online'
    ? 'NULL'
    : "(SELECT max(analysis_id) FROM reanalysis_settings WHERE path = '' AND run = runs.run)";
}

/**
 * A run's value of a quantity, or an end of its interval. Settings are those that the run began with, except where the
 * re-analysis that gives the results has used others.
 */
export function sqlOf({ name, kind }: Quantity, results: ResultsChoice, part: 'value' | 'low' | 'high' = 'value'): Sql {
  const analysis = analysisSql(results);
  if (kind === 'result') {
    const text = `(SELECT ${part} FROM run_figures WHERE id = ? AND run = runs.run AND analysis_id = ifnull(${analysis}, 0))`;
    // One pipeline's result hides the column of the same name, which is all that the runs of another have.
    const column = part === 'value' ? COLUMNS.get(name) : undefined;
    return { text: column ? `ifnull(${text}, ${column.text})` : text, values: [name] };
  }
  if (part !== 'value') return { text: 'NULL', values: [] };
  if (kind === 'run') return { text: `(${COLUMNS.get(name)!.text})`, values: [] };
  const recorded =
    '(SELECT value FROM setting_changes WHERE path = ? AND version <= setup_version ORDER BY version DESC LIMIT 1)';
  if (results === 'online') return { text: recorded, values: [name] };
  const own = `FROM reanalysis_settings WHERE path = ? AND run = runs.run AND analysis_id = ${analysis}`;
  return { text: `iif(EXISTS (SELECT 1 ${own}), (SELECT value ${own}), ${recorded})`, values: [name, name, name] };
}

export function joined(parts: readonly Sql[], separator: string): Sql {
  return { text: parts.map(({ text }) => text).join(separator), values: parts.flatMap(({ values }) => values) };
}
