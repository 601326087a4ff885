import { closestWord } from '../../../common/text/suggest.js';
import type { PlaneFinder } from '../plane-finder.js';
import { BadCell } from './bad-cell.js';

/** One plane can have many spellings; the cache must not grow with the file. */
const MAX_REMEMBERED_SPELLINGS = 1000;

const folded = (name: string): string => name.normalize().toLowerCase();

/** Finds the plane that a cell names, by name or by index. Without a geometry, each label is a plane of its own. */
export class PlaneLookup {
  /** The planes that were found by their index, and not by their name. */
  readonly indexed = new Set<number>();
  private readonly remembered = new Map<string | number, number>();

  constructor(
    private readonly finder: PlaneFinder,
    /** Where the user has said how planes are counted, a number is always an index. */
    private readonly firstIndex: 0 | 1 | undefined,
    /** The flag that says that they count from 1. */
    private readonly fromOneFlag: string,
  ) {}

  /** Throws a `BadCell`. */
  indexOf(label: string | number): number {
    const known = this.remembered.get(label);
    if (known !== undefined) return known;
    const index = this.find(String(label));
    if (this.remembered.size < MAX_REMEMBERED_SPELLINGS) this.remembered.set(label, index);
    return index;
  }

  private find(text: string): number {
    const number = /^\+?\d+([.,]0*)?(e[+-]?\d+)?$/i.test(text) ? Number(text.replace(',', '.')) : NaN;
    const names = this.finder.planes.map(({ name }) => name);
    if (names.includes(text) && !/^\d+$/.test(text)) return names.indexOf(text);
    const named = names.flatMap((name, index) =>
      folded(name) === folded(text) || Number(name) === number ? index : [],
    );
    if (this.finder.geometry) return this.inGeometry(text, number, names, named);
    if (text === '') throw new BadCell('is empty', 'Correct or remove the line');
    return named.at(0) ?? this.finder.named(Number.isNaN(number) ? text : String(number));
  }

  private inGeometry(text: string, number: number, names: string[], named: number[]): number {
    const { firstIndex } = this;
    // Where every plane is named by a number, a number is a name.
    const takesIndices = firstIndex !== undefined || !names.every((name) => /^\d+$/.test(name));
    const first = firstIndex ?? 0;
    const indexed = takesIndices && number - first in names ? [number - first] : [];
    const meanings = firstIndex !== undefined && !Number.isNaN(number) ? indexed : [...new Set([...named, ...indexed])];
    if (meanings.length === 1) {
      if (named.length === 0) this.indexed.add(meanings[0]);
      return meanings[0];
    }
    if (meanings.length > 1) {
      const problem = `could mean ${meanings.map((index) => `[${names[index]}]`).join(' or ')}`;
      throw new BadCell(problem, 'Give the planes distinct names that are not numbers');
    }
    const indices = takesIndices ? `, or an index from ${first} to ${names.length - 1 + first}` : '';
    const choices = `Use one of ${names.join(', ')}${indices}`;
    if (number === names.length && firstIndex === undefined && !this.indexed.has(0))
      throw new BadCell('is an unknown plane', `If the file counts planes from 1, add ${this.fromOneFlag}. ${choices}`);
    const guess = Number.isNaN(number) ? closestWord(text, names) : undefined;
    throw new BadCell('is an unknown plane', guess ? `Did you mean ${guess}? ${choices}` : choices);
  }
}
