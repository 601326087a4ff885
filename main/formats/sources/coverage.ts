import type { Geometry } from '../../../common/geometry/geometry.js';
import { parameterText } from '../../../common/parameters/parameter-text.js';
import { InputError } from '../../../common/text/errors.js';
import type { Gap } from '../gap-packet.js';
import { PLANE_BITS } from '../hit-packet.js';
import { hitCountOf, type PlaneGroup, shifted } from './plane-group.js';

/** A table says nothing of events without hits. After this many of its usual pauses, it has ended. */
const SILENT_PAUSES = 10;

/**
 * Before a source begins and after it ends, its planes would seem to miss every track. Gives those times as gaps, and
 * notes them. `origin` is what has been taken off all numbers or times.
 */
export function uncoveredGaps(groups: PlaneGroup[], { planes }: Geometry, notes: string[], origin: number): Gap[] {
  const [runFirst, runLast] = [
    Math.min(...groups.map(({ first }) => first)),
    Math.max(...groups.map(({ last }) => last)),
  ];
  const gaps: Gap[] = [];
  const namesBySpan = new Map<string, string[]>();
  planes.forEach(({ name }, plane) => {
    const own = groups.filter((group) => group.planes.includes(plane) && group.first <= group.last);
    if (own.length === 0) return;
    const [first, last] = [Math.min(...own.map((group) => group.first)), Math.max(...own.map((group) => group.last))];
    const isTable = own.some(({ source }) => !source.covers);
    const hitCount = own.reduce((count, group) => count + hitCountOf(group), 0);
    // A few hits give no usual pause, and are those of a plane that sees next to nothing.
    const pause = hitCount < SILENT_PAUSES ? Infinity : (last - first + 1) / hitCount;
    const slack = isTable ? SILENT_PAUSES * pause : 0;
    const [isLate, isEarly] = [first - runFirst > slack, runLast - last > slack];
    if (isLate) gaps.push([plane, -Infinity, first]);
    if (isEarly) gaps.push([plane, last + 1, Infinity]);
    // A producer's own account names the triggers that it lacks.
    if (!(isLate || isEarly) || (!isTable && groups.every(({ source }) => source.path === own[0].source.path))) return;
    const text = (key: number): string =>
      own[0].timing === 'triggered' ? String(key + origin) : parameterText(Number(key.toPrecision(6)), 'ns');
    const span = `${own[0].timing === 'triggered' ? 'triggers' : 'times'} ${text(first)} to ${text(last)} of ${text(runFirst)} to ${text(runLast)}`;
    namesBySpan.set(span, [...(namesBySpan.get(span) ?? []), name]);
  });
  for (const [span, names] of namesBySpan) {
    notes.push(
      `The data of ${names.join(', ')} cover only the ${span}. Tracks outside them do not count for their efficiency.`,
    );
  }
  return gaps;
}

/** Keeps only the triggers that all sources with `isCutToCommon` cover. */
export function cutToCommon(groups: PlaneGroup[], { planes }: Geometry, notes: string[]): PlaneGroup[] {
  const marked = groups.filter(({ source }) => source.isCutToCommon);
  if (marked.length < 2) return groups;
  const late = marked.reduce((a, b) => (b.first > a.first ? b : a));
  const early = marked.reduce((a, b) => (b.last < a.last ? b : a));
  const [first, last] = [late.first, early.last];
  if (first > last) {
    const problem = `it ends at event ${last}, before ${late.source.path} begins at ${first}`;
    throw new InputError(early.source.path, problem, 'Give files of the same run, or a --trigger-offset');
  }
  const leftOut = planes.map(() => 0);
  for (const group of marked.filter((each) => each.first < first || each.last > last)) {
    for (const { doubles, words, count } of group.blocks()) {
      for (let at = 0; at < count; at++) {
        if (doubles[2 * at] < first || doubles[2 * at] > last) leftOut[words[4 * at + 3] & PLANE_BITS]++;
      }
    }
  }
  if (leftOut.every((count) => count === 0)) return groups;
  const counts = planes.map(({ name }, plane) => `${name} ${leftOut[plane]}`);
  notes.push(`Only events ${first} to ${last}, which all files cover, are used. Hits left out: ${counts.join(', ')}.`);
  return groups.map((group) =>
    marked.includes(group) ? shifted(group, group.planes, [{ from: first, to: last + 1, offset: 0 }]) : group,
  );
}
