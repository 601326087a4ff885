import { InputError } from '../../../common/text/errors.js';
import { PLANE_BITS } from '../hit-packet.js';
import { quoted } from '../input-file.js';
import { HitStore } from '../sources/hit-store.js';
import type { HitTable } from './hit-table.js';
import { columnsFlag } from './table-layout.js';

/** How many standard deviations the forward steps must outweigh the backward ones by. Shuffled rows give about 0. */
const SIGMAS_THAT_PROVE_ORDER = 4;
const STEPS_THAT_PROVE_ORDER = 8;
const FALLS_THAT_PROVE_A_FULL_RANGE = 10;

/** How one plane's times move from row to row, seen on a dial that goes round once in `turnNs`. */
class Walk {
  /** Steps in which the time fell by more than half a turn, less those in which it rose as far. */
  turns = 0;
  falls = 0;
  /** A table that is sorted by pixel goes through the run once for each. */
  isByColumn = true;
  isByRow = true;
  private steps = 0;
  private shortSteps = 0;
  private forwardNs = 0;
  private backwardNs = 0;
  private squares = 0;
  private timeNs = NaN;
  private pixel = 0;

  constructor(private readonly turnNs: number) {}

  get isOrdered(): boolean {
    if (this.backwardNs === 0) return this.steps >= STEPS_THAT_PROVE_ORDER;
    return this.forwardNs - this.backwardNs > SIGMAS_THAT_PROVE_ORDER * Math.sqrt(this.squares);
  }

  /** Whether rows that follow each other are often close in time, as the hits of one particle are. */
  get isGrouped(): boolean {
    return this.shortSteps > 2 * this.falls + STEPS_THAT_PROVE_ORDER;
  }

  moveTo(timeNs: number, pixel: number): void {
    const change = timeNs - this.timeNs;
    if (pixel >>> 16 < this.pixel >>> 16) this.isByColumn = false;
    if ((pixel & 0xffff) < (this.pixel & 0xffff)) this.isByRow = false;
    this.timeNs = timeNs;
    this.pixel = pixel;
    if (Number.isNaN(change)) return;
    if (50 * Math.abs(change) < this.turnNs) this.shortSteps++;
    if (change === 0) return;
    const turn = Number(2 * change < -this.turnNs) - Number(2 * change > this.turnNs);
    const step = change + turn * this.turnNs;
    this.steps++;
    this.turns += turn;
    this.falls += Number(turn > 0);
    this.forwardNs += Math.max(0, step);
    this.backwardNs += Math.max(0, -step);
    this.squares += step * step;
  }
}

/** A walk for each plane with hits, since a table may hold its planes one after the other. */
function walksOf(hits: HitStore, turnNs: number): { walks: Walk[]; isByPlane: boolean } {
  const all = Array.from({ length: PLANE_BITS + 1 }, () => new Walk(turnNs));
  let [plane, stretches] = [-1, 0];
  for (const { doubles, words, count } of hits.blocks()) {
    for (let at = 0; at < count; at++) {
      if (plane !== (words[4 * at + 3] & PLANE_BITS)) stretches++;
      plane = words[4 * at + 3] & PLANE_BITS;
      all[plane].moveTo(doubles[2 * at], words[4 * at + 2]);
    }
  }
  const walks = all.filter((_, index) => hits.hitsPerPlane[index] > 0);
  return { walks, isByPlane: stretches === walks.length };
}

/** Counts the turns of a counter, taking each row to lie within half a turn of the one before. */
function unwrap(table: HitTable, name: string, bits: number, tickNs: number): void {
  const { source, path } = table;
  const { hits } = source;
  const turnNs = 2 ** bits * tickNs;
  if (hits.latest - hits.earliest >= turnNs) {
    const problem = `${quoted(name)} spans more than the ${2 ** bits} ticks of ${bits} bits`;
    throw new InputError(path, problem, "Correct the counter's width in --columns");
  }
  if (hits.isInOrder) return;
  const { isByPlane } = walksOf(hits, turnNs);
  const unwrapped = new HitStore();
  let [plane, previousNs, turns, isLost] = [-1, 0, 0, false];
  for (const block of hits.blocks()) {
    const { doubles, words, count } = block;
    for (let at = 0; at < count; at++) {
      const isFirst = plane < 0 || (isByPlane && plane !== (words[4 * at + 3] & PLANE_BITS));
      turns = isFirst ? 0 : Math.round((previousNs - doubles[2 * at]) / turnNs);
      doubles[2 * at] += turns * turnNs;
      // A gap of over half a turn leaves no trace but that it seems to go far back.
      isLost ||= !isFirst && previousNs - doubles[2 * at] > turnNs / 4;
      plane = words[4 * at + 3] & PLANE_BITS;
      previousNs = doubles[2 * at];
    }
    unwrapped.append(block);
  }
  // A record has no room for all the planes that a table may have without a geometry.
  unwrapped.hitsPerPlane.set(hits.hitsPerPlane);
  source.hits = unwrapped;
  hits.close();
  if (isLost) {
    const problem = `the wraps of ${quoted(name)} cannot be counted, since its rows are out of order or too far apart`;
    return table.refuse(new InputError(path, problem, 'Name a longer clock or an event number with --columns'));
  }
  const assumed = `assuming that no two rows in succession are more than ${turnNs / 2} ns apart`;
  table.reading.notes.push(`${path}: ${quoted(name)} is followed through ${turns} wraps of ${bits} bits, ${assumed}.`);
}

/** A time that keeps falling back would pile the whole run into one turn of its counter. */
export function mendTimeWraps(table: HitTable): void {
  const { path, layout, source } = table;
  const { hits } = source;
  const counterBits = layout.choices.time?.counterBits;
  if (layout.clock?.role !== 'time' || counterBits === Infinity) return;
  const { index, tickNs } = layout.clock;
  const name = layout.names[index];
  const spanTicks = (hits.latest - hits.earliest) / tickNs + 1;
  const bits = Math.max(2, Math.ceil(Math.log2(spanTicks) - 1e-9));
  // Within half its turn a counter shows no wrap, so a time that falls back there is narrower than the user has said.
  if (counterBits !== undefined && bits >= counterBits) return unwrap(table, name, counterBits, tickNs);
  if (hits.isInOrder) return;

  const walks = walksOf(hits, spanTicks * tickNs).walks.filter(({ isByColumn, isByRow }) => !isByColumn && !isByRow);
  const turns = Math.max(0, ...walks.map((walk) => (walk.isOrdered ? walk.turns : 0)));
  // A counter that wraps between particles shows no order, but it fills its range, and a particle's hits stay together.
  const fillsRange = spanTicks >= 2 ** bits * (1 - Math.min(0.02, 50 / hits.count));
  const falls = Math.max(0, ...walks.map((walk) => (walk.isGrouped || walk.isOrdered ? walk.falls : 0)));
  const wrapsOften = turns > 1 || (fillsRange && falls >= FALLS_THAT_PROVE_A_FULL_RANGE);
  if (falls === 0) return;

  const flag = (detail: string): string => columnsFlag(layout.fileName, ['time', name, `${tickNs}ns:${detail}`]);
  const within = counterBits === undefined ? '' : ` within ${bits} bits, and not at the ${counterBits} that were given`;
  const problem = `the time ${quoted(name)} falls back ${falls === 1 ? 'once' : `${falls} times`}${within}, as a counter does that wraps or restarts`;
  const remedy = `If it wraps, give its width, as in ${flag(`${bits}bit`)}, or name a longer clock. If the times are right, add ${flag('nowrap')}`;
  if (wrapsOften) table.refuse(new InputError(path, problem, remedy));
  else table.reading.notes.push(`${path}: ${problem}; the times are taken as they stand. ${remedy}.`);
}
