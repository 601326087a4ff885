import type { ReportSection } from '../../../common/logbook/logbook.js';
import { sum } from '../../../common/statistics/sum.js';

/** Of the page that `reportPage` makes, on A4. */
const PAGE_LINES = 62;
const CHARACTERS_PER_LINE = 115;
const HEADING_LINES = 3;
/** A list is never shortened to fewer rows, however long the texts beside it are. */
const MIN_ROWS = 5;

export interface FullSection extends ReportSection {
  /** Where to find the rows that do not fit. A section without it keeps them all. */
  seeAlso?: string;
  /** Per row. When the list is shortened, rows of a higher rank stay longer. */
  ranks?: number[];
}

function heightOf({ rows, remark = '' }: ReportSection): number {
  const lines = [...rows.map((row) => row.join('    ')), remark].flatMap((text) => text.split('\n'));
  return HEADING_LINES + sum(lines.map(({ length }) => Math.ceil(length / CHARACTERS_PER_LINE) || 1));
}

function byRank({ rows, ranks = [] }: FullSection): string[][] {
  return [...rows.keys()].sort((a, b) => (ranks[b] ?? 0) - (ranks[a] ?? 0)).map((index) => rows[index]);
}

/** Takes the lowest-ranked rows off the longest list until the sections fit into so many lines, or none can give more. */
function shortened(full: readonly FullSection[], lines: number): FullSection[] {
  const sections = full.map((one) => ({ ...one, rows: byRank(one).slice(0, one.seeAlso ? PAGE_LINES : undefined) }));
  while (sum(sections.map(heightOf)) > lines) {
    const [longest] = sections
      .filter(({ seeAlso, rows }) => seeAlso && rows.length > MIN_ROWS)
      .sort((a, b) => heightOf(b) - heightOf(a));
    if (!longest) break;
    longest.rows.pop();
  }
  return sections;
}

/**
 * Shortens lists until all fits one page, and says where their other rows are. No text is ever cut. The last section,
 * the notes, keeps all its rows: if they are too many for the page, they run on over further sheets.
 */
export function fitToPage(full: readonly FullSection[]): ReportSection[] {
  const [lists, notes] = [full.slice(0, -1), full.slice(-1)];
  const linesLeft = PAGE_LINES - sum(notes.map(heightOf));
  const beside = shortened(lists, linesLeft);
  const fitted = sum(beside.map(heightOf)) <= linesLeft ? beside : shortened(lists, PAGE_LINES);
  return [...fitted, ...notes].map(({ title, columns, rows, remark, seeAlso }, index) => {
    const kept = new Set(rows);
    const total = full[index].rows.length;
    const rest = rows.length < total ? `And ${total - rows.length} more: see ${seeAlso}.` : undefined;
    return {
      title,
      columns,
      rows: full[index].rows.filter((row) => kept.has(row)),
      remark: [rest, remark].filter(Boolean).join('\n') || (total === 0 ? 'None.' : undefined),
    };
  });
}
