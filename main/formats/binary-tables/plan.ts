import { InputError } from '../../../common/text/errors.js';
import type { FormatOptions } from '../hit-format.js';
import { quoted } from '../input-file.js';
import { type ColumnChoices, columnChoicesFor, isChosen } from '../tables/column-choices.js';
import { matchRoles, simplified } from '../tables/column-names.js';
import { columnsFlag, type TableLayout, tableLayout } from '../tables/table-layout.js';
import type { BinaryTable } from './binary-table.js';
import { columnNames, unreadColumns } from './choose-table.js';

/** Stands for the number of the row, after the table's own columns. */
const ENTRY = 'entry';
/** A column that has not changed by then was never filled. */
const HITS_JUDGED = 2 ** 21;

/** Whether a column of two or more hits has only one value. As a rule, its first slice settles that. */
async function isConstant(table: BinaryTable, column: number): Promise<boolean> {
  let [value, count]: [unknown, number] = [undefined, 0];
  // The reading proper reports any damage.
  for await (const { cells } of table.slices([table.columns[column].name], [])) {
    for (const cell of cells[0]) if (!Object.is(cell, (value ??= cell))) return false;
    if ((count += cells[0].length) >= HITS_JUDGED) break;
  }
  return count > 1;
}

/** Settles which column of a binary table plays which role. */
export class Plan {
  private readonly choices: ColumnChoices;
  private readonly names: string[];
  /** As in `--columns`. The user's own outrank them. */
  private readonly assumed: string[] = [];
  private readonly notes: string[] = [];

  constructor(
    private readonly table: BinaryTable,
    private readonly options: FormatOptions,
  ) {
    const choices = (this.choices = columnChoicesFor(table.path, options.columns));
    this.names = columnNames(table, choices);
    const { convention } = table;
    if (convention) this.assumed.push(convention.pixels);
    if (convention?.charges.length) this.assumed.push(`charge=${convention.charges[0]}`);
    if (convention) this.assumed.push(convention.clocks);
    const isEntry = (name = ''): boolean => simplified(name) === ENTRY;
    if (isEntry(choices.event?.name) && !this.names.some(isEntry)) this.names.push(ENTRY);
  }

  /** By the names alone. */
  layout(): TableLayout {
    const { table, options } = this;
    const settings = {
      ...options,
      columns: [...this.assumed, ...options.columns],
      building: { ...options.building, buildBy: this.buildBy() },
    };
    try {
      return tableLayout(this.names, table.path, settings, `${table.path}, ${table.name}`);
    } catch (error) {
      if (!(error instanceof InputError) || table.otherColumns.length === 0) throw error;
      throw new InputError(
        error.place,
        error.problem,
        `${error.remedy}. These cannot be read: ${unreadColumns(table)}`,
      );
    }
  }

  /** After a look at the values too. An index beyond the table's columns stands for the number of the row. */
  async settledLayout(): Promise<TableLayout> {
    await this.preferFilledCharge();
    this.takeEntryIfNeeded();
    await this.preferFilledClock();
    const layout = this.layout();
    this.checkTypes(layout);
    return { ...layout, hitTime: this.fitHitTime(layout), notes: [...this.notes, ...this.notesOn(layout)] };
  }

  /** Beside the event, a time is the hit's own only if it is a number, and there is one for each pixel. */
  private fitHitTime({ hitTime, column, row }: TableLayout): TableLayout['hitTime'] {
    const { path, columns } = this.table;
    if (!hitTime) return undefined;
    const { name, type, isArray } = columns[hitTime.index];
    if (type !== 'text' && isArray === (columns[column].isArray || columns[row].isArray)) return hitTime;
    this.notes.push(`${path}: ${quoted(name)} does not hold one number for each hit, so the hits have no times.`);
    return undefined;
  }

  private notesOn({ clock, choices, notes }: TableLayout): string[] {
    const { table, names } = this;
    // In a known layout, only the choice of the clock needs a word.
    const kept = table.convention && Object.keys(this.choices).length === 0 ? [] : notes;
    const { event, time } = matchRoles(names, choices);
    if (!clock || event.length === 0 || time.length === 0 || this.choices[clock.role]) return kept;
    const [other, flag] = clock.role === 'time' ? [event[0], 'trigger'] : [time[0], 'time'];
    const taken = `hits are grouped by ${quoted(names[clock.index])}`;
    return [...kept, `${table.path}: ${taken}. For ${quoted(names[other])} instead, add --build-by ${flag}.`];
  }

  /** To name a time and no event is to ask for that time, also where the layout has both. */
  private buildBy(): FormatOptions['building']['buildBy'] {
    const { time, event } = this.choices;
    return this.table.convention && time && !time.isAbsent && !event ? 'time' : this.options.building.buildBy;
  }

  private async preferFilledCharge(): Promise<void> {
    const { table, names } = this;
    const [best, other] = table.convention?.charges ?? [];
    if (!other || this.choices.charge || !(await isConstant(table, names.indexOf(best)))) return;
    if (await isConstant(table, names.indexOf(other))) return;
    this.assumed.push(`charge=${other}`);
    this.notes.push(`${table.path}: ${quoted(best)} does not change, so ${quoted(other)} weighs the hits.`);
  }

  /** An entry with arrays is an event, unless a column or the user says otherwise. */
  private takeEntryIfNeeded(): void {
    const { table, names, choices } = this;
    const { clock, column, row } = this.layout();
    if (clock || !(table.columns[column].isArray || table.columns[row].isArray) || choices.event) return;
    const { event, time } = matchRoles(names, choices);
    if (event.length > 0 || (time.length > 0 && (isChosen(choices.time) || this.buildBy() === 'time'))) return;
    this.assumed.push(`event=#${names.push(ENTRY)}`);
    this.notes.push(`${table.path}: each entry is taken as one event, and they are numbered from 0.`);
  }

  private async preferFilledClock(): Promise<void> {
    const { table, names } = this;
    const { clock, fileName } = this.layout();
    if (!clock || clock.index >= table.columns.length || !(await isConstant(table, clock.index))) return;
    const constant = `${table.path}: ${quoted(names[clock.index])} does not change`;
    this.assumed.push(`${clock.role}=none`);
    const other = this.layout().clock;
    if (other && other.role !== clock.role && !(await isConstant(table, other.index))) {
      const remedy = `To use it all the same, add ${columnsFlag(fileName, [other.role, 'none'])}`;
      this.notes.push(`${constant}, so hits are grouped by ${quoted(names[other.index])}. ${remedy}.`);
    } else {
      this.assumed.pop();
      this.notes.push(`${constant}, so all hits fall into one event.`);
    }
  }

  private checkTypes({ plane, column, row, charge, clock }: TableLayout): void {
    const { path, name, columns } = this.table;
    const remedy = 'Name another with --columns';
    const text = [column, row, charge, clock?.index].find((index) => columns[index ?? -1]?.type === 'text');
    if (text !== undefined)
      throw new InputError(`${path}, ${name}`, `${quoted(columns[text].name)} holds text, not numbers`, remedy);
    const array = [plane, charge, clock?.index].find((index) => columns[index ?? -1]?.isArray);
    if (array === undefined || columns[column].isArray || columns[row].isArray) return;
    throw new InputError(
      `${path}, ${name}`,
      `${quoted(columns[array].name)} is an array, but each entry has one pixel`,
      remedy,
    );
  }
}
