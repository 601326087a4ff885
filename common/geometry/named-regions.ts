import { InputError } from '../text/errors.js';
import { MAX_REGIONS, type Pair, type Plane } from './geometry.js';
import { columnsInside } from './region.js';

export type Region = NonNullable<Plane['regions']>[number];
type Matrix = Pick<Plane, 'name' | 'columns' | 'rows' | 'isDut'>;

const MAX_CORNERS = 1000;
const SPAN = String.raw`(\*|\d+(?:\s*(?:-|–|\.\.)\s*\d+)?)`;
const RECTANGLE = new RegExp(String.raw`^\s*${SPAN}\s*,\s*${SPAN}\s*$`);
const CORNER = /\[\s*(-?\d+(?:\.\d+)?)\s*,\s*(-?\d+(?:\.\d+)?)\s*\]/g;
export const REGION_FORMS =
  'Give columns and rows, such as "0-19,8-31" or "0-19,*", or corners, such as [[0,0],[20,0],[0,20]]';

/** From the first up to, but without, the end. */
function spanOf(text: string, count: number, unit: string, plane: string, place: string): Pair {
  if (text === '*') return [0, count];
  const [first, last = first] = text.match(/\d+/g)!.map(Number);
  if (last < first) throw new InputError(place, `the ${unit} ${text} hold no pixel`, 'Give the lower number first');
  if (last < count) return [first, last + 1];
  const problem = `${plane} has the ${unit} 0 to ${count - 1}, and not ${last}`;
  throw new InputError(place, problem, 'Give columns first and then rows, each counted from 0 and with its last');
}

function cornersOf(text: string, { name, columns, rows }: Matrix, place: string): Pair[] {
  const spans = RECTANGLE.exec(text);
  if (spans) {
    const [left, right] = spanOf(spans[1], columns, 'columns', name, place);
    const [bottom, top] = spanOf(spans[2], rows, 'rows', name, place);
    return [
      [left, bottom],
      [right, bottom],
      [right, top],
      [left, top],
    ];
  }
  const corners = [...text.matchAll(CORNER)].map(([, column, row]): Pair => [Number(column), Number(row)]);
  const isAllRead = /^[\s,[\]]*$/.test(text.replace(CORNER, '')) && corners.flat().every(Number.isFinite);
  if (isAllRead && corners.length >= 3) return corners;
  throw new InputError(place, `"${text.slice(0, 60)}" is no region`, REGION_FORMS);
}

function holdsPixel(corners: Pair[], { columns, rows }: Matrix): boolean {
  for (let row = 0; row < rows; row++) {
    if (columnsInside(corners, row).some(([first, end]) => Math.max(first, 0) < Math.min(end, columns))) return true;
  }
  return false;
}

/** `earlier` and one more, which `text` gives as columns and rows, or as corners. */
export function withRegion(earlier: Region[], name: string, text: string, plane: Matrix, place: string): Region[] {
  const refuse = (problem: string, remedy: string): never => {
    throw new InputError(place, problem, remedy);
  };
  if (!plane.isDut) refuse(`${plane.name} is no DUT, and only a DUT has regions`, 'Give it the role "dut"');
  if (!/^[a-z]\w{0,39}$/i.test(name))
    refuse(`"${name}" cannot name a region`, 'Use up to 40 letters, digits and _, starting with a letter');
  if (earlier.some((other) => other.name.toLowerCase() === name.toLowerCase()))
    refuse(`${plane.name} has two regions named ${name}`, 'Rename one of the two');
  if (earlier.length >= MAX_REGIONS) refuse(`a plane has at most ${MAX_REGIONS} regions`, 'Leave some out');
  const corners = cornersOf(text, plane, place);
  if (corners.length > MAX_CORNERS) refuse(`a region has at most ${MAX_CORNERS} corners`, 'Simplify it');
  if (!holdsPixel(corners, plane)) {
    const matrix = `${plane.columns} x ${plane.rows} pixels`;
    refuse(`the region ${name} holds none of the ${matrix} of ${plane.name}`, 'Give its corners as [column, row]');
  }
  return [...earlier, { name, corners }];
}

/** As `withRegion` takes it. */
export function regionText({ corners }: Region, plane: Matrix): string {
  const [[left, bottom], , [right, top] = [0, 0]] = corners;
  const isRectangle = String(corners) === String([left, bottom, right, bottom, right, top, left, top]);
  const isSpan = (first: number, end: number, count: number): boolean =>
    Number.isInteger(first) && Number.isInteger(end) && first >= 0 && first < end && end <= count;
  return isRectangle && isSpan(left, right, plane.columns) && isSpan(bottom, top, plane.rows)
    ? `${left}-${right - 1},${bottom}-${top - 1}`
    : JSON.stringify(corners);
}
