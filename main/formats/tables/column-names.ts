import { type ColumnChoices, isChosen, type Role, type RoleChoice, ROLES } from './column-choices.js';

const TICKS_NS = new Map(Object.entries({ ps: 1e-3, ns: 1, us: 1e3, ms: 1e6, s: 1e9 }));
const LONG_TIME_WORDS = ['time', 'timestamp', 'toa', 'hittime'];
const TIME_WORDS = [...LONG_TIME_WORDS, 't', 'ts'];

const numbered = (...words: string[]): string[] =>
  words.flatMap((word) => ['', 'id', 'number', 'no', 'nr', 'num', 'index', 'idx', 'name'].map((end) => word + end));

/** Spellings of each column, after `simplified`. The first one outranks the others. */
const SPELLINGS: Record<Role, string[]> = {
  plane: numbered('plane', 'detector', 'det', 'sensor', 'layer'),
  column: [...numbered('column', 'col'), 'pixelcolumn', 'pixelcol', 'pixelx', 'pixx', 'x'],
  row: [...numbered('row'), 'pixelrow', 'pixely', 'pixy', 'y'],
  charge: ['charge', 'chargee', 'chargeke', 'chargeadc', 'q', 'tot', 'adc', 'signal', 'amplitude'],
  event: numbered('event', 'evt', 'trigger'),
  time: TIME_WORDS.flatMap((word) => [...TICKS_NS.keys(), ''].map((unit) => word + unit)),
};

const inLatin = (name: string): string => name.replace(/[µμ]/g, 'u');

/** "Time (µs)" and "time_us" both become "timeus". */
export function simplified(name: string): string {
  return inLatin(name.toLowerCase()).replace(/[^\p{L}\d]/gu, '');
}

/** The length in ns of a unit such as "[µs]". */
export const tickNsOfUnit = (unit: string): number | undefined => TICKS_NS.get(simplified(unit));

/**
 * The unit that a time's name states beyond doubt. It must stand apart, as in t_s or "ToA (ns)", or follow a whole word,
 * as in timeNs. "TS" is a time stamp, "tms" may be anything, "times" is a plural, and "TS [25 ns]" is not in ns.
 */
export function tickNsOfName(name: string): number | undefined {
  if (/^t\W?_?S\W*$/.test(name.replace('T', 't'))) return undefined;
  const apart = /\p{L}[^\p{L}\d]+([pnum]?s)[^\p{L}\d]*$/iu.exec(inLatin(name));
  if (apart) return tickNsOfUnit(apart[1]);
  const simple = simplified(name);
  return LONG_TIME_WORDS.includes(simple.slice(0, -2)) ? TICKS_NS.get(simple.slice(-2)) : undefined;
}

const indicesWhere = (names: string[], test: (name: string) => boolean): number[] =>
  names.flatMap((name, index) => (test(name) ? index : []));

function chosenColumns(names: string[], { name, position }: RoleChoice): number[] {
  if (position !== undefined) return position <= names.length ? [position - 1] : [];
  if (name === undefined) return [];
  if (names.includes(name)) return indicesWhere(names, (other) => other === name);
  return indicesWhere(names, (other) => other !== '' && simplified(other) === simplified(name));
}

/** The columns that could play each role: those that the user chose, or else those with a usual name. */
export function matchRoles(names: string[], choices: ColumnChoices): Record<Role, number[]> {
  const chosen = ROLES.map((role) => chosenColumns(names, choices[role] ?? {}));
  const simple = names.map((name, index) => (chosen.some((found) => found.includes(index)) ? '' : simplified(name)));
  const usualColumns = (role: Role): number[] => {
    const spellings = SPELLINGS[role];
    const all = indicesWhere(simple, (name) => spellings.includes(name));
    // Beside x and y, "Row" may well be the number of the table's row, as ROOT prints it.
    if (role === 'row' && simple.includes('y') && !simple.some((name) => name.includes('col'))) return all;
    const outranks = (index: number): boolean =>
      role === 'time' ? tickNsOfName(names[index]) !== undefined : simple[index] === spellings[0];
    return all.some(outranks) ? all.filter(outranks) : all;
  };
  const entries = ROLES.map((role, at) => [
    role,
    choices[role]?.isAbsent || isChosen(choices[role]) ? chosen[at] : usualColumns(role),
  ]);
  return Object.fromEntries(entries) as Record<Role, number[]>;
}
