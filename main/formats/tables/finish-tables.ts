import { InputError } from '../../../common/text/errors.js';
import { quoted } from '../input-file.js';
import type { HitTable } from './hit-table.js';
import { clockFlags, columnsFlag } from './table-layout.js';
import { mendTimeWraps } from './time-wraps.js';

/** Enough to see the edge of a matrix, and quick to read again. */
const HITS_JUDGED = 2 ** 18;
/** If the second line of pixels has this many hits, an empty first line is no accident. */
const HITS_THAT_SHOW_AN_EDGE = 25;
const HITS_THAT_SHOW_A_FLAG = 1000;

/** Indices that begin at 1 may count from 1, or come from a run in which the first plane was silent. */
function checkPlaneCounting(tables: HitTable[]): void {
  const hasFirstPlane = ({ source, planes }: HitTable): boolean => source.hits.hitsPerPlane[planes.counted[0]] > 0;
  const isFirstPlaneSeen = tables.some(hasFirstPlane);
  for (const table of tables) {
    const { path, layout, planes, reading } = table;
    const { firstIndex, only } = layout.choices.plane ?? {};
    if (planes.indexed.size === 0 || firstIndex !== undefined || only || hasFirstPlane(table)) continue;
    if (isFirstPlaneSeen && planes.indexed.size === 1) continue;
    const lowest = Math.min(...planes.indexed.values());
    const name = layout.names[layout.plane!];
    const [fromZero, fromOne] = ['from0', 'from1'].map((counting) => table.planeFlag(counting));
    const [taken, before] = [lowest, lowest - 1].map((index) => reading.planes.planes[planes.counted[index]].name);
    if (lowest === 1 && !isFirstPlaneSeen) {
      const problem = `${quoted(name)} begins at 1, so the file seems to count planes from 1`;
      throw new InputError(path, problem, `If 1 is [${before}], add ${fromOne}. If 1 is [${taken}], add ${fromZero}`);
    }
    reading.notes.push(
      `${path}: planes are taken to count from 0, so ${lowest} is [${taken}]. If it is [${before}], add ${fromOne}.`,
    );
  }
}

/** Says what the indices stand for where that is not their place in the geometry, and what `only=` has left out. */
function notePlanes({ path, layout, planes, reading, hitsLeftOut }: HitTable): void {
  const { only } = layout.choices.plane ?? {};
  const { notes } = reading;
  const indexed = [...planes.indexed].sort(([one], [other]) => one - other);
  if (indexed.some(([plane]) => only !== undefined || planes.counted[plane] !== plane)) {
    const meanings = indexed.map(([plane, index]) => `${index} is [${reading.planes.planes[plane].name}]`);
    notes.push(`${path}: of its planes, ${meanings.join(', ')}.`);
  }
  if (only && hitsLeftOut > 0)
    notes.push(`${path}: ${hitsLeftOut} hits of planes other than ${only.join(', ')} are left out.`);
}

/** The event is known without its time, so such a cell does not stop the reading. */
function noteBadHitTimes({ path, layout: { names, hitTime }, reading, badHitTimes }: HitTable): void {
  if (!hitTime || badHitTimes === 0) return;
  reading.notes.push(
    `${path}: ${badHitTimes} values of ${quoted(names[hitTime.index])} cannot be read, so those hits have no time.`,
  );
}

/** Pixels that count from 1 leave column 0 and row 0 empty, beside a column 1 and a row 1 that are not. */
function checkPixelCounting(table: HitTable): void {
  const { hits } = table.source;
  const [inColumn, inRow] = [new Uint32Array(2), new Uint32Array(2)];
  for (const { words, count } of hits.blocks(0, Math.min(hits.count, HITS_JUDGED))) {
    for (let at = 0; at < count; at++) {
      const pixel = words[4 * at + 2];
      if (pixel >>> 16 < 2) inColumn[pixel >>> 16]++;
      if ((pixel & 0xffff) < 2) inRow[pixel & 0xffff]++;
    }
  }
  const { choices } = table.layout;
  if (inColumn[0] + inRow[0] > 0 || (choices.column?.firstIndex ?? choices.row?.firstIndex) !== undefined) return;
  const edges = [inColumn, inRow].filter(([, second]) => second >= HITS_THAT_SHOW_AN_EDGE).length;
  const problem = `column 0 and row 0 have no hits, while column 1 has ${inColumn[1]} and row 1 has ${inRow[1]}`;
  const remedy = `If pixels count from 1, add ${table.pixelFlag(1)}. If they count from 0, add ${table.pixelFlag(0)}`;
  if (edges === 2) table.refuse(new InputError(table.path, problem, remedy));
  else if (edges === 1) table.reading.notes.push(`${table.path}: ${problem}. ${remedy}.`);
}

/** A column named "trigger" may only say whether there was one. */
function checkEventSizes(table: HitTable): void {
  const { fileName, clock, names, choices } = table.layout;
  const { hits, origin } = table.source;
  if (clock?.role !== 'event' || choices.event || origin !== 0n) return;
  if (hits.latest > 1 || hits.count < HITS_THAT_SHOW_A_FLAG) return;
  const name = names[clock.index];
  const problem = `${quoted(name)} is never more than 1 in ${hits.count} hits, so it may be no event number`;
  const remedy = `Name another with ${clockFlags(fileName)}, or keep it with ${columnsFlag(fileName, ['event', name])}`;
  table.reading.notes.push(`${table.path}: ${problem}. ${remedy}.`);
}

/** Makes the checks that need all rows, and adds their notes. It takes all tables at once, since each may hold a part. */
export function finishTables(tables: HitTable[]): void {
  checkPlaneCounting(tables);
  for (const table of tables) {
    table.reading.notes.push(...table.weights.notesOn(table.path));
    notePlanes(table);
    noteBadHitTimes(table);
    checkPixelCounting(table);
    checkEventSizes(table);
    mendTimeWraps(table);
  }
}
