import { closestWord } from '../../../common/text/suggest.js';
import type { PlaneMatrix } from '../plane-finder.js';
import { BadCell, bareCell } from './csv-numbers.js';

/** Padding makes many spellings of one plane; the cache must not grow with the file. */
const MAX_REMEMBERED_SPELLINGS = 1000;

/** Finds the plane that a cell names, by name or by index. */
export class PlaneLookup {
  private readonly names: string[];
  private readonly remembered = new Map<string, number>();

  constructor(planes: PlaneMatrix[]) {
    this.names = planes.map(({ name }) => name);
  }

  indexOf(cell: string): number {
    const known = this.remembered.get(cell);
    if (known !== undefined) return known;
    const index = this.find(bareCell(cell));
    if (this.remembered.size < MAX_REMEMBERED_SPELLINGS) this.remembered.set(cell, index);
    return index;
  }

  private find(text: string): number {
    const { names } = this;
    if (names.includes(text) && !/^\d+$/.test(text)) return names.indexOf(text);
    const number = /^\+?\d+([.,]0*)?(e[+-]?\d+)?$/i.test(text) ? Number(text.replace(',', '.')) : NaN;
    const folded = (name: string): string => name.normalize().toLowerCase();
    const named = names.flatMap((name, index) =>
      folded(name) === folded(text) || Number(name) === number ? index : [],
    );
    // Where every plane is named by a number, a number is a name.
    const takesIndices = !names.every((name) => /^\d+$/.test(name));
    const indexed = takesIndices && Number.isInteger(number) && number < names.length ? [number] : [];
    const meanings = [...new Set([...named, ...indexed])];
    if (meanings.length === 1) return meanings[0];
    if (meanings.length > 1) {
      const problem = `could mean ${meanings.map((index) => `[${names[index]}]`).join(' or ')}`;
      throw new BadCell(problem, 'Give the planes distinct names that are not numbers');
    }
    const guess = Number.isNaN(number) ? closestWord(text, names) : undefined;
    const choices = `Use one of ${names.join(', ')}${takesIndices ? `, or an index from 0 to ${names.length - 1}` : ''}`;
    throw new BadCell('is an unknown plane', guess ? `Did you mean ${guess}? ${choices}` : choices);
  }
}
