import { InputError } from '../../../common/text/errors.js';
import { closestWord } from '../../../common/text/suggest.js';
import { listed } from '../../../common/text/listed.js';
import type { FormatOptions } from '../hit-format.js';
import { quoted } from '../input-file.js';
import { columnsFlagFor, fileNameAmong } from '../typed-flags.js';
import { type ColumnChoices, columnChoicesFor, isChosen, type Role, ROLES } from './column-choices.js';
import { matchRoles, simplified, tickNsOfName } from './column-names.js';

const MAX_LISTED_COLUMNS = 40;

/** The column by which hits are grouped. */
export interface TableClock {
  index: number;
  role: 'event' | 'time';
  /** 1 for event numbers. */
  tickNs: number;
}

/** Which column plays which role, by its index in `names`. */
export interface TableLayout {
  /** By which a remedy's `--columns` names the file. */
  fileName: string;
  names: string[];
  choices: ColumnChoices;
  plane?: number;
  column: number;
  row: number;
  charge?: number;
  /** Without a clock the hits can be counted but not analysed, and `clockProblem` says why. */
  clock?: TableClock;
  clockProblem?: InputError;
  /** Where hits are grouped by event, the column with their own times. */
  hitTime?: TableClock;
  notes: string[];
}

/** A `--columns` that names this column, for a remedy. */
export function columnsFlag(fileName: string, ...choices: [role: Role, name: string, detail?: string][]): string {
  const items = choices.map(([role, name, detail]) => {
    const written = /[,:]|^\d+$/.test(name) ? `"${name}"` : name;
    return `${role}=${written}${detail ? `:${detail}` : ''}`;
  });
  return columnsFlagFor(fileName, items.join(','));
}

/** The flag that gives a table a time, with what the user has to fill in. */
export const timeFlag = (fileName: string): string => columnsFlag(fileName, ['time', 'NAME', 'UNIT']);

/** Likewise for either clock. */
export const clockFlags = (fileName: string): string =>
  `${columnsFlag(fileName, ['event', 'NAME'])} or ${timeFlag(fileName)}`;

const columnList = (names: string[]): string => listed(names.map(quoted), MAX_LISTED_COLUMNS);

function tickText(tickNs: number): string {
  const unit = ['ps', 'ns', 'us', 'ms', 's'].find((name) => tickNsOfName(`time_${name}`) === tickNs);
  return unit ?? `ticks of ${Number(tickNs.toPrecision(9))} ns`;
}

/** Settles each role of one table, or says what stands in the way. */
class RoleFinder {
  readonly matches: Record<Role, number[]>;

  constructor(
    private readonly names: string[],
    private readonly choices: ColumnChoices,
    private readonly place: string,
    private readonly fileName: string,
  ) {
    this.matches = matchRoles(names, choices);
    for (const role of ROLES) if (isChosen(choices[role])) this.checkChosen(role);
  }

  optional(role: Role): number | undefined {
    const found = this.matches[role];
    // To say how a column counts is to say that there is one.
    if (found.length === 0 && (this.choices[role]?.firstIndex ?? this.choices[role]?.only) !== undefined)
      throw this.lacks(role);
    if (found.length <= 1) return found.at(0);
    const rivals = found.map((index) => this.names[index]);
    const flag = columnsFlag(this.fileName, [role, rivals[0] === rivals[1] ? `#${found[0] + 1}` : rivals[0]]);
    throw this.error(`${rivals.map(quoted).join(' and ')} could each be the ${role}`, `Choose one, as in ${flag}`);
  }

  required(role: Role): number {
    const index = this.optional(role);
    if (index === undefined) throw this.lacks(role);
    return index;
  }

  /** A clock that the user has described outranks one that is only found. Among equals `buildBy` decides. */
  clock(buildBy: FormatOptions['building']['buildBy']): TableClock {
    const { matches, choices, names } = this;
    const rank = (role: Role): number => (matches[role].length === 0 ? 0 : choices[role] ? 2 : 1);
    const isTimed = buildBy === 'time' ? rank('time') > 0 : rank('time') > rank('event') || choices.time?.tickNs;
    if (!isTimed || (buildBy !== 'time' && rank('event') === 2))
      return { index: this.required('event'), role: 'event', tickNs: 1 };
    const index = this.required('time');
    const tickNs = choices.time?.tickNs ?? tickNsOfName(names[index]);
    if (tickNs !== undefined) return { index, role: 'time', tickNs };
    const flag = columnsFlag(this.fileName, ['time', names[index], 'ns']);
    const remedy = `Give ${quoted(names[index])} its unit, as in ${flag}, or its tick, as in :25ns or :40MHz; or rename it time_ns, time_us, time_ms or time_s`;
    throw this.error(`the unit of the time ${quoted(names[index])} is not known`, remedy);
  }

  /** The one time that has a known unit, and is not said to wrap. */
  hitTime(): TableClock | undefined {
    const [index, ...rivals] = this.matches.time as (number | undefined)[];
    if (index === undefined || rivals.length > 0 || Number.isFinite(this.choices.time?.counterBits)) return undefined;
    const tickNs = this.choices.time?.tickNs ?? tickNsOfName(this.names[index]);
    return tickNs === undefined ? undefined : { index, role: 'time', tickNs };
  }

  private checkChosen(role: Role): void {
    const { name, position } = this.choices[role]!;
    const [index] = this.matches[role] as (number | undefined)[];
    if (index === undefined) {
      const guess = name === undefined ? undefined : closestWord(name, this.names);
      throw this.error(
        `there is no column ${name === undefined ? position : quoted(name)}, which --columns gives as the ${role}`,
        guess ? `Did you mean ${quoted(guess)}?` : "Correct it, or limit it to one file, as in 'FILE:ROLE=NAME'",
      );
    }
    const other = ROLES.find((rival) => rival !== role && this.matches[rival].includes(index));
    if (other)
      throw this.error(`--columns gives ${quoted(this.names[index])} as the ${role} and the ${other}`, 'Keep one');
  }

  private lacks(role: Role): InputError {
    const isClock = role === 'event' || role === 'time';
    const wanted = isClock ? ['event', 'time_ns'] : [role];
    const guess = wanted.map((name) => closestWord(name, this.names)).find(Boolean);
    const flag = isClock ? clockFlags(this.fileName) : columnsFlag(this.fileName, [role, guess ?? 'NAME']);
    const remedy = `${guess ? `Is ${quoted(guess)} meant? ` : ''}Name it with ${flag}`;
    return this.error(`the table lacks ${wanted.map(quoted).join(' or ')}`, remedy);
  }

  private error(problem: string, remedy: string): InputError {
    const stop = remedy.endsWith('?') ? '' : '.';
    return new InputError(this.place, problem, `${remedy}${stop} The columns are ${columnList(this.names)}`);
  }
}

function notesOn({ names, clock, hitTime, ...layout }: TableLayout, hasBothClocks: boolean, path: string): string[] {
  const clocks = { event: clock?.role === 'event' ? clock : undefined, time: clock?.role === 'time' ? clock : hitTime };
  const used: [Role, number | undefined][] = ROLES.map((role) => [
    role,
    role === 'event' || role === 'time' ? clocks[role]?.index : layout[role],
  ]);
  const readings = used.flatMap(([role, index]) => {
    if (index === undefined) return [];
    const unit = role === 'time' ? `, in ${tickText(clocks.time!.tickNs)}` : '';
    const counting = layout.choices[role]?.firstIndex === 1 ? ', counted from 1' : '';
    const isPlain =
      simplified(names[index]) === (role === 'time' ? 'timens' : role) && (!unit || clocks.time!.tickNs === 1);
    return isPlain && !counting ? [] : `${quoted(names[index])} as the ${role}${unit}${counting}`;
  });
  const notes = readings.length > 0 ? [`${path}: reading ${readings.join('; ')}.`] : [];
  if (clock?.role === 'event' && !layout.choices.event && /^trigger/.test(simplified(names[clock.index]))) {
    const assumed = `hits with the same ${quoted(names[clock.index])} are assumed to be one event`;
    notes.push(
      `${path}: ${assumed}. If it counts time or readout frames, name a time with ${timeFlag(layout.fileName)}.`,
    );
  }
  if (clock && hasBothClocks) notes.push(`${path} has event numbers and times; hits are grouped by ${clock.role}.`);
  const unused = names.filter((name, index) => name !== '' && !used.some(([, other]) => other === index));
  if (unused.length > 0) notes.push(`${path}: columns not used: ${columnList(unused)}.`);
  return notes;
}

/** Gives a table's columns their roles, by their names and by `--columns`. `place` is where the names stand. */
export function tableLayout(
  names: string[],
  path: string,
  { columns, building, paths }: Pick<FormatOptions, 'columns' | 'building' | 'paths'>,
  place = path,
): TableLayout {
  const choices = columnChoicesFor(path, columns);
  const fileName = fileNameAmong(paths, path);
  const finder = new RoleFinder(names, choices, place, fileName);
  const [column, row] = [finder.required('column'), finder.required('row')];
  const [plane, charge] = [finder.optional('plane'), finder.optional('charge')];
  const layout: TableLayout = { fileName, names, choices, plane, column, row, charge, notes: [] };
  try {
    layout.clock = finder.clock(building.buildBy);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    layout.clockProblem = error;
  }
  if (layout.clock?.role === 'event') layout.hitTime = finder.hitTime();
  const { event, time } = finder.matches;
  return { ...layout, notes: notesOn(layout, event.length > 0 && time.length > 0, path) };
}
