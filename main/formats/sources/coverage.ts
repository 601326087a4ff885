import { basename } from 'node:path';
import type { Geometry } from '../../../common/geometry/geometry.js';
import { parameterText } from '../../../common/parameters/parameter-text.js';
import { InputError } from '../../../common/text/errors.js';
import type { Gap } from '../gap-packet.js';
import { PLANE_BITS } from '../hit-packet.js';
import { hitCountOf, type PlaneGroup, shifted } from './plane-group.js';

/** A table says nothing of events without hits. After this many of its usual pauses, it has ended. */
const SILENT_PAUSES = 10;
/** Pauses are reckoned between hits, of which an event has several. A shorter silence may be chance, and gets no note. */
const NOTED_PAUSES = 200;

const keyText = ({ timing }: PlaneGroup, key: number, origin: number): string =>
  timing === 'triggered' ? String(key + origin) : parameterText(Number(key.toPrecision(6)), 'ns');

const spanText = (group: PlaneGroup, first: number, last: number, origin: number): string =>
  `${group.timing === 'triggered' ? 'triggers' : 'times'} ${keyText(group, first, origin)} to ${keyText(group, last, origin)}`;

const inOrder = (groups: PlaneGroup[], plane: number): PlaneGroup[] =>
  groups.filter(({ planes, first, last }) => planes.includes(plane) && first <= last).sort((a, b) => a.first - b.first);

/** Where the groups of a plane leave off and begin again, as when one of its files is missing. */
function holesIn([{ last }, ...later]: PlaneGroup[]): [last: number, next: number][] {
  let reached = last;
  return later.flatMap((group): [number, number][] => {
    const hole: [number, number] = [reached, group.first];
    reached = Math.max(reached, group.last);
    return hole[0] < hole[1] ? [hole] : [];
  });
}

/** Files of two runs number their events alike, and nothing else would show that they are piled together. */
export function overlapNotes(groups: PlaneGroup[], { planes }: Geometry, origin: number): string[] {
  for (const [plane, { name }] of planes.entries()) {
    const own = inOrder(groups, plane);
    for (const [at, group] of own.slice(1).entries()) {
      const [before, last] = [own[at], Math.min(own[at].last, group.last)];
      if (before.source.path === group.source.path || last - group.first <= (group.last - group.first) / 2) continue;
      const files = [before, group].map(({ source }) => basename(source.path)).join(' and ');
      return [
        `${files} both have hits of ${name} for the ${spanText(group, group.first, last, origin)}, and these are taken to belong together. If the files are of different runs, analyse them one run at a time.`,
      ];
    }
  }
  return [];
}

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
    const own = inOrder(groups, plane);
    if (own.length === 0) return;
    const [first, last] = [Math.min(...own.map((group) => group.first)), Math.max(...own.map((group) => group.last))];
    const isTable = own.some(({ source }) => !source.covers);
    const hitCount = own.reduce((count, group) => count + hitCountOf(group), 0);
    // A few hits give no usual pause, and are those of a plane that sees next to nothing.
    const pause = hitCount < SILENT_PAUSES ? Infinity : (last - first + 1) / hitCount;
    const slack = isTable ? SILENT_PAUSES * pause : 0;
    if (first - runFirst > slack) gaps.push([plane, -Infinity, first]);
    if (runLast - last > slack) gaps.push([plane, last + 1, Infinity]);
    const holes = isTable ? holesIn(own).filter(([from, to]) => to - from > NOTED_PAUSES * pause) : [];
    for (const [from, to] of holes) gaps.push([plane, from + 1, to]);
    const isNoted =
      holes.length > 0 || Math.max(first - runFirst, runLast - last) > (isTable ? NOTED_PAUSES * pause : 0);
    // A producer's own account names the triggers that it lacks.
    if (!isNoted || (!isTable && groups.every(({ source }) => source.path === own[0].source.path))) return;
    const edges = [first, ...holes.flat(), last];
    const parts = edges.flatMap((from, at) => (at % 2 === 0 ? spanText(own[0], from, edges[at + 1], origin) : []));
    const span = `${parts.join(' and the ')} of ${keyText(own[0], runFirst, origin)} to ${keyText(own[0], runLast, origin)}`;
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
