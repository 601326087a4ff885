import type { ReportSection } from '../../../common/logbook.js';

/** Of the page that `reportPage` makes, on A4. */
const PAGE_LINES = 62;
const CHARACTERS_PER_LINE = 115;
const HEADING_LINES = 3;
const MAX_CELL_CHARACTERS = 200;
const MAX_REMARK = { characters: 700, lines: 8 };

export interface FullSection extends ReportSection {
  /** Where to find the rows that do not fit. A section without it keeps them all. */
  seeAlso?: string;
}

const cut = (text: string, length: number): string => (text.length > length ? `${text.slice(0, length)}…` : text);
const linesOf = (text: string): number => Math.ceil(text.length / CHARACTERS_PER_LINE) || 1;

function shortened({ rows, remark, ...rest }: FullSection): FullSection & { total: number } {
  const lines = remark?.split('\n') ?? [];
  const joined = [...lines.slice(0, MAX_REMARK.lines - 1), lines.slice(MAX_REMARK.lines - 1).join(' / ')].join('\n');
  return {
    ...rest,
    total: rows.length,
    rows: rows
      .slice(0, PAGE_LINES)
      .map((row) => row.map((cell) => cut(cell.replace(/\s+/g, ' '), MAX_CELL_CHARACTERS))),
    remark: remark && cut(joined.trim(), MAX_REMARK.characters),
  };
}

/** Takes rows off the end of the longest section until all fit one page, and says where the others are. */
export function fitToPage(full: readonly FullSection[]): ReportSection[] {
  const sections = full.map(shortened);
  const heightOf = ({ rows, remark = '' }: ReportSection): number =>
    [...rows.map((row) => row.join('    ')), ...remark.split('\n')].reduce(
      (sum, line) => sum + linesOf(line),
      HEADING_LINES,
    );
  while (sections.reduce((sum, section) => sum + heightOf(section), 0) > PAGE_LINES) {
    const [longest] = sections
      .filter(({ seeAlso, rows }) => seeAlso && rows.length > 1)
      .sort((a, b) => heightOf(b) - heightOf(a));
    if (!longest) break;
    longest.rows.pop();
  }
  return sections.map(({ title, columns, rows, remark, total, seeAlso }) => ({
    title,
    columns,
    rows,
    remark:
      rows.length < total
        ? `And ${total - rows.length} more: see ${seeAlso}.`
        : (remark ?? (total === 0 ? 'None.' : undefined)),
  }));
}
