import { diffArrays } from 'diff';

/** Lines `from` up to `to` of the base give way to `lines`. */
interface Hunk {
  from: number;
  to: number;
  lines: string[];
}

function hunksOf(base: string[], changed: string): Hunk[] {
  const hunks: Hunk[] = [];
  let line = 0;
  for (const { value, added, removed } of diffArrays(base, changed.split('\n'))) {
    if (added || removed) {
      if (hunks.at(-1)?.to !== line) hunks.push({ from: line, to: line, lines: [] });
      const hunk = hunks[hunks.length - 1];
      if (added) hunk.lines.push(...value);
      else hunk.to += value.length;
    }
    if (!added) line += value.length;
  }
  return hunks;
}

/** Both sets of changes to one text. Where they touch the same line, `mine` wins, and that counts as a conflict. */
export function merged(base: string, mine: string, theirs: string): { text: string; conflicts: number } {
  const lines = base.split('\n');
  const own = hunksOf(lines, mine);
  const others = hunksOf(lines, theirs).filter(
    (hunk) => !own.some((same) => JSON.stringify(same) === JSON.stringify(hunk)),
  );
  const taken = others.filter(({ from, to }) => !own.some((hunk) => hunk.from < to && from < hunk.to));
  for (const hunk of [...own, ...taken].sort((a, b) => b.from - a.from || b.to - a.to)) {
    lines.splice(hunk.from, hunk.to - hunk.from, ...hunk.lines);
  }
  return { text: lines.join('\n'), conflicts: others.length - taken.length };
}
