import { closestWord } from '../../../common/text/suggest.js';
import type { PlaneFinder } from '../plane-finder.js';
import { BadCell } from './bad-cell.js';
import type { RoleChoice } from './column-choices.js';

/** One plane can have many spellings; the cache must not grow with the file. */
const MAX_REMEMBERED_SPELLINGS = 1000;
/** In place of a plane, for a label that `only=` does not list. */
export const LEFT_OUT = -1;

const folded = (name: string): string => name.normalize().toLowerCase();
const numberIn = (text: string): number =>
  /^\+?\d+([.,]0*)?(e[+-]?\d+)?$/i.test(text) ? Number(text.replace(',', '.')) : NaN;
const isSameLabel = (one: string, other: string): boolean =>
  folded(one) === folded(other) || numberIn(one) === numberIn(other);

/** An index is so high that the table must count the planes that `--plane` gives to other files. It is read again. */
export class IndexesAllPlanes extends Error {}

/** Finds the plane that a cell names, by name or by index. Without a geometry, each label is a plane of its own. */
export class PlaneLookup {
  /** The planes that were found by their index, and not by their name, each with that number. */
  readonly indexed = new Map<number, number>();
  /** The planes that indices count, in order. */
  readonly counted: number[];
  private readonly remembered = new Map<string | number, number>();
  private soleLabel: string | undefined;

  constructor(
    private readonly finder: PlaneFinder,
    private readonly path: string,
    /** Where the user has said how planes are counted, a number is always an index. */
    private readonly choice: RoleChoice,
    /** The flag that adds this detail to the plane's column. */
    private readonly flagWith: (detail: string) => string,
  ) {
    this.counted = [...finder.planes.keys()].filter((plane) => !finder.passedOver.has(plane));
  }

  /** Throws a `BadCell`. */
  indexOf(label: string | number): number {
    const known = this.remembered.get(label);
    if (known !== undefined) return known;
    const index = this.find(String(label));
    if (this.remembered.size < MAX_REMEMBERED_SPELLINGS) this.remembered.set(label, index);
    return index;
  }

  /** The sentence that offers to count from 1, unless the user or an index of 0 has settled that. */
  fromOneAdvice(): string {
    const { firstIndex, only } = this.choice;
    if (firstIndex !== undefined || only || this.indexed.has(this.counted[0])) return '';
    return `If the file counts planes from 1, add ${this.flagWith('from1')}. `;
  }

  private find(text: string): number {
    if (this.choice.only?.every((label) => !isSameLabel(label, text))) return LEFT_OUT;
    const names = this.finder.planes.map(({ name }) => name);
    const given = this.finder.givenTo(this.path);
    if (given !== undefined) {
      if (isSameLabel((this.soleLabel ??= text), text)) return given;
      const remedy = `Leave out --plane for this file, or take one of its planes, as in ${this.flagWith(`only=${text}`)}`;
      throw new BadCell(`is a second plane in a file that --plane gives to ${names[given]}`, remedy);
    }
    if (names.includes(text) && !/^\d+$/.test(text)) return names.indexOf(text);
    const number = numberIn(text);
    const named = names.flatMap((name, index) =>
      folded(name) === folded(text) || Number(name) === number ? index : [],
    );
    if (this.finder.geometry) return this.inGeometry(text, number, names, named);
    if (text === '') throw new BadCell('is empty', 'Correct or remove the line');
    return named.at(0) ?? this.finder.named(Number.isNaN(number) ? text : String(number));
  }

  private inGeometry(text: string, number: number, names: string[], named: number[]): number {
    const { counted } = this;
    const { firstIndex, only } = this.choice;
    // Where every plane is named by a number, a number is a name.
    const takesIndices = firstIndex !== undefined || !names.every((name) => /^\d+$/.test(name));
    const first = firstIndex ?? 0;
    const position = only ? only.findIndex((label) => numberIn(label) === number) : number - first;
    const indexed = takesIndices && position in counted ? [counted[position]] : [];
    const meanings = firstIndex !== undefined && !Number.isNaN(number) ? indexed : [...new Set([...named, ...indexed])];
    if (meanings.length === 1) {
      if (named.length === 0) {
        this.indexed.set(meanings[0], number);
        this.finder.indexedBy.set(meanings[0], this.path);
      }
      return meanings[0];
    }
    if (meanings.length > 1) {
      const problem = `could mean ${meanings.map((index) => `[${names[index]}]`).join(' or ')}`;
      throw new BadCell(problem, 'Give the planes distinct names that are not numbers');
    }
    if (takesIndices && position in names) throw new IndexesAllPlanes();
    const indices = takesIndices && !only ? `, or an index from ${first} to ${counted.length - 1 + first}` : '';
    const guess = Number.isNaN(number) ? closestWord(text, names) : undefined;
    const advice = guess ? `Did you mean ${guess}? ` : number === names.length ? this.fromOneAdvice() : '';
    const choices = `Use one of ${names.join(', ')}${indices}`;
    throw new BadCell(
      'is an unknown plane',
      `${advice}${choices}. ${this.onlyAdvice(names, takesIndices && !Number.isNaN(number))}`,
    );
  }

  private onlyAdvice(names: string[], isNumbered: boolean): string {
    const first = this.choice.firstIndex ?? (this.indexed.has(this.counted[0]) ? 0 : 1);
    const labels = this.counted.map((plane, position) => (isNumbered ? first + position : names[plane]));
    const flag = this.flagWith(`only=${labels.join('+')}`);
    return `To leave out the file's other planes, list those of the geometry in its order, as in ${flag}`;
  }
}
