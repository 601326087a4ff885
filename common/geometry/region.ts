import type { Pair, Plane } from './geometry.js';

type Edge = [from: Pair, to: Pair];

const edgesOf = (polygon: Pair[]): Edge[] => polygon.map((from, at) => [from, polygon[(at + 1) % polygon.length]]);

/** The first whole column at or to the right of an edge, in a row that it crosses. */
const columnAt = ([[x1, y1], [x2, y2]]: Edge, row: number): number =>
  Math.ceil(x1 + ((row - y1) * (x2 - x1)) / (y2 - y1));

/**
 * The stretches of a row, from a first column up to but without a last, around which a polygon winds. As in
 * Corryvreckan, a pixel on the left or lower edge is inside, and one on the right or upper edge is not.
 */
export function columnsInside(polygon: Pair[], row: number): Pair[] {
  const crossings = edgesOf(polygon)
    .filter(([from, to]) => from[1] <= row !== to[1] <= row)
    .map((edge) => ({ column: columnAt(edge, row), turn: Math.sign(edge[1][1] - edge[0][1]) }))
    .sort((a, b) => a.column - b.column);
  let winding = 0;
  return crossings.flatMap(({ column, turn }, at): Pair[] => {
    winding += turn;
    return winding === 0 ? [] : [[column, crossings[at + 1].column]];
  });
}

/** A polygon with the same pixels inside. Where corners have fractions, a slanted edge becomes a staircase. */
export function withWholeCorners(polygon: Pair[], { columns, rows }: Pick<Plane, 'columns' | 'rows'>): Pair[] {
  if (polygon.flat().every(Number.isInteger)) return polygon;
  const within = (value: number, limit: number): number => Math.max(0, Math.min(limit, Math.ceil(value)));
  const corners = edgesOf(polygon).flatMap((edge) => {
    const [first, last] = edge.map(([, row]) => within(row, rows));
    const step = Math.sign(last - first);
    const stairs: Pair[] = [];
    for (let row = first; row !== last; row += step) {
      const column = within(columnAt(edge, Math.min(row, row + step)), columns);
      if (stairs.at(-1)?.[0] === column) stairs.pop();
      else stairs.push([column, row]);
      stairs.push([column, row + step]);
    }
    return stairs;
  });
  // No corners at all would stand for the whole matrix.
  return corners.length > 0 ? corners : polygon.map(() => [0, 0]);
}
