import { InputError } from '../../../common/text/errors.js';
import { PLANE_BITS } from '../hit-packet.js';
import type { DataSource } from './data-source.js';
import { HitStore } from './hit-store.js';

const LEAST_PERIOD = 16;
/** A smaller fall is the disorder of a readout's buffers. */
const LEAST_RESTART = 32;
/** Rows in another order, or in none, have more large steps than this. */
const MAX_LARGE_SHARE = 0.02;
const LEAST_STEPS = 24;
const REMEMBERED_EVENTS = 2 ** 16;

/** Follows trigger numbers in the order of a file, through all its rows or through each plane's. */
class CounterFollower {
  steps = 0;
  largeSteps = 0;
  wraps = 0;
  restarts = 0;
  /** The number before the first wrap or restart, and the one after. */
  firstFall: [number, number] | undefined;
  /** The numbers fell where the planes took turns, and not within a plane. */
  hasTurns = false;
  /** A plane has the same number before and after a fall. */
  hasRepeats = false;
  /** After a fall, the numbers have reached those with which they began. */
  hasOverlap = false;
  /** How often a row's plane differs from the last row's. */
  planeChanges = -1;
  private plane = -1;
  private readonly sequences = Array.from({ length: PLANE_BITS + 1 }, () => ({ first: NaN, previous: NaN, added: 0 }));
  private readonly lastOfPlane = new Float64Array(PLANE_BITS + 1).fill(NaN);
  private readonly remembered = new Set<number>();

  constructor(
    readonly period: number,
    private readonly lowest: number,
    readonly isByPlane: boolean,
  ) {}

  /** The number that counts on. */
  next(plane: number, number: number): number {
    const sequence = this.sequences[this.isByPlane ? plane : 0];
    if (plane !== this.plane) this.planeChanges++;
    this.plane = plane;
    if (Number.isNaN(sequence.first)) sequence.first = number;
    else if (number !== sequence.previous)
      sequence.added += this.step(sequence.previous, number, plane, sequence.added);
    if (number !== this.lastOfPlane[plane]) {
      const event = number * (PLANE_BITS + 1) + plane;
      if (sequence.added !== 0) this.hasRepeats ||= this.remembered.has(event);
      else if (this.remembered.size < REMEMBERED_EVENTS) this.remembered.add(event);
    }
    this.hasOverlap ||= sequence.added > 0 && number >= sequence.first;
    sequence.previous = this.lastOfPlane[plane] = number;
    return number + sequence.added;
  }

  /** Whether hits would be piled into each other's events. */
  get isFalling(): boolean {
    if (this.steps < LEAST_STEPS || this.largeSteps + this.restarts > Math.max(1, MAX_LARGE_SHARE * this.steps))
      return false;
    return this.hasRepeats || (this.hasOverlap && this.largeSteps + this.restarts === 0);
  }

  /** What must be added from this step on. */
  private step(from: number, to: number, plane: number, added: number): number {
    const { period, lowest } = this;
    this.steps++;
    this.hasTurns ||= from - to > Math.min(LEAST_RESTART, period / 8) && !(this.lastOfPlane[plane] > to);
    const isWrap = from - to > 0.75 * period;
    if (isWrap || (from - to > LEAST_RESTART && to < lowest + (from - lowest) / 4)) {
      this.firstFall ??= [from, to];
      if (isWrap) this.wraps++;
      else this.restarts++;
      return isWrap ? period : from + 1 - to;
    }
    // A late hit from before the last wrap.
    if (to - from > 0.75 * period && added >= period) return (this.wraps--, -period);
    if (Math.abs(to - from) > Math.max(2, period / 8)) this.largeSteps++;
    return 0;
  }
}

function follow(hits: HitStore, isByPlane: boolean, counted?: HitStore): CounterFollower {
  const period = Math.max(LEAST_PERIOD, 2 ** Math.ceil(Math.log2(hits.latest + 1)));
  const follower = new CounterFollower(period, hits.earliest, isByPlane);
  for (const block of hits.blocks()) {
    const { doubles, words, count } = block;
    for (let at = 0; at < count; at++) doubles[2 * at] = follower.next(words[4 * at + 3] & PLANE_BITS, doubles[2 * at]);
    counted?.append(block);
  }
  return follower;
}

/**
 * Numbers a source's triggers on through the wraps and restarts of its counter, which would otherwise pile events
 * together. Only the order of the file shows them. Returns what the user should know.
 */
export function countThroughWraps(source: DataSource): string[] {
  const { hits, path } = source;
  if (source.timing !== 'triggered' || hits.isInOrder || source.covers || source.origin !== 0n) return [];
  let follower = follow(hits, false);
  const planeCount = hits.hitsPerPlane.filter((count) => count > 0).length;
  if (planeCount > 1 && (follower.hasTurns || follower.planeChanges < planeCount)) follower = follow(hits, true);
  if (!follower.isFalling) return [];
  const { wraps, restarts, period, isByPlane, firstFall } = follower;
  const fall = `from ${firstFall![0]} to ${firstFall![1]}`;
  if (restarts > 0 && isByPlane) {
    const remedy = 'Keep one run to a file; if equal numbers are the same event, sort the file by event';
    throw new InputError(path, `the event numbers of a plane start again, ${fall}`, remedy);
  }
  const counted = (source.hits = new HitStore());
  try {
    follow(hits, isByPlane, counted);
    // The planes' own count is kept, since a record holds only four bits of an inspected file's plane.
    counted.hitsPerPlane.set(hits.hitsPerPlane);
  } finally {
    hits.close();
  }
  const times = (count: number): string => (count === 1 ? 'once' : `${count} times`);
  const falls = [
    ...(wraps > 0 ? [`wraps ${times(wraps)} at ${period}`] : []),
    ...(restarts > 0 ? [`starts again ${times(restarts)}`] : []),
  ];
  return [
    `${path}: the trigger counter ${falls.join(' and ')}, first ${fall}. The events after that are numbered on. If equal numbers are in fact the same event, sort the file by event.`,
  ];
}
