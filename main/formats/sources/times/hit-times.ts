import type { Geometry } from '../../../../common/geometry/geometry.js';
import { FINE_RANGE_NS } from '../../fine-time.js';
import { PLANE_BITS } from '../../hit-packet.js';
import type { DataSource } from '../data-source.js';
import { HitStore } from '../hit-store.js';
import type { GivenOffsets } from '../offsets.js';
import type { PlaneGroup } from '../plane-group.js';
import type { Blocks, Records } from '../record-store.js';
import { merged } from '../sorting.js';
import { EventTimes } from './event-times.js';
import { PlaneClocks } from './plane-clocks.js';
import { addTimeRecord, RecordCursor, timeOfRecord, withoutTimes } from './time-records.js';

/** The notes are judged by so many hits that have times. */
const HITS_JUDGED = 2 ** 16;

/** The source that tells when the triggers came, with what is added to its numbers and its times. */
export interface TriggerUnit {
  source: DataSource;
  triggerOffset: number;
  timeOffsetNs: number;
}

/** Brings the hit times of triggered sources through the joining, and into their events. */
export class HitTimes {
  readonly clocks: PlaneClocks;
  /** Running clocks count from here. */
  private readonly originNs: bigint;

  constructor(
    sources: DataSource[],
    private readonly geometry: Geometry,
    private readonly offsets: GivenOffsets,
    private readonly unit: TriggerUnit | undefined,
  ) {
    this.clocks = new PlaneClocks(geometry.planes);
    for (const source of sources) {
      const shiftsNs = geometry.planes.map((_, plane) => Number(source.hitTimeOriginNs) + offsets.of(source, plane));
      for (const { doubles, count } of source.hitTimes.blocks()) {
        for (let at = 0; at < 2 * count; at += 2) {
          const plane = doubles[at] & PLANE_BITS;
          this.clocks.add(plane, doubles[at + 1] + shiftsNs[plane]);
        }
      }
    }
    const origins = [unit?.source.triggerTimeOriginNs ?? 0n, ...sources.map(({ hitTimeOriginNs }) => hitTimeOriginNs)];
    this.originNs = origins.find((origin) => origin !== 0n) ?? 0n;
  }

  /** A time record for each of the source's hits, if it has times of any use. The caller closes the store. */
  recordsOf(source: DataSource): HitStore | undefined {
    const kinds = this.clocks.kinds();
    const isOfUse = source.hits.planesHit(this.geometry).some((plane) => kinds[plane] !== 'none');
    if (source.hitTimes.count === 0 || !isOfUse) return undefined;
    const shiftsNs = kinds.map(
      (kind, plane) =>
        Number(source.hitTimeOriginNs - (kind === 'running' ? this.originNs : 0n)) + this.offsets.of(source, plane),
    );
    const records = new HitStore();
    const times = new RecordCursor(source.hitTimes.blocks());
    let hit = 0;
    for (const { doubles, words, count } of source.hits.blocks()) {
      for (let at = 0; at < count; at++, hit++) {
        const plane = words[4 * at + 3] & PLANE_BITS;
        const { block, slot } = times;
        const isTimed = block?.doubles[2 * slot] === hit * (PLANE_BITS + 1) + plane;
        addTimeRecord(records, doubles[2 * at], plane, isTimed ? block.doubles[2 * slot + 1] + shiftsNs[plane] : NaN);
        if (isTimed) times.advance();
      }
    }
    source.hitTimes.close();
    return records;
  }

  /** The merged hits of the groups, each with its time in the fraction of its event number. */
  *mergedHits(groups: PlaneGroup[]): Generator<Records, void> {
    const hits = merged(groups.map((group) => group.blocks()));
    if (!groups.some(({ timeBlocks }) => timeBlocks)) return yield* hits;
    const event = new EventTimes(this.geometry.planes);
    const events = this.settled(groups, event);
    let next = 0;
    for (const block of hits) {
      for (let at = 0; at < block.count; at++) {
        if (next === event.count) {
          events.next();
          next = 0;
        }
        block.doubles[2 * at] = event.values[next++];
      }
      yield block;
    }
  }

  /** What the times count from, and which are of no use. */
  notes(groups: PlaneGroup[]): string[] {
    if (!groups.some(({ timeBlocks }) => timeBlocks)) return [];
    const { planes } = this.geometry;
    const kinds = this.clocks.kinds();
    const event = new EventTimes(planes);
    // By plane, how many more hits have kept their time than have lost it.
    const leads = planes.map(() => 0);
    let [judged, eventCount] = [0, 0];
    for (const number of this.settled(groups, event)) {
      const timed = event.planeOfHit.slice(0, event.count).filter((plane, hit) => {
        leads[plane] += event.values[hit] === number ? -1 : 1;
        return kinds[plane] !== 'none';
      });
      eventCount += Math.sign(timed.length);
      if ((judged += timed.length) >= HITS_JUDGED) break;
    }
    const [kept, lost] = [true, false].map((isKept) =>
      planes.filter((_, plane) => kinds[plane] !== 'none' && leads[plane] !== 0 && leads[plane] > 0 === isKept),
    );
    const [keptNames, lostNames] = [kept, lost].map((some) => some.map(({ name }) => name).join(', '));
    const zero = 2 * event.medianEvents > eventCount ? "the median time of their event's hits" : 'their trigger';
    const hasNoReference = event.medianEvents > 0 && kept.every(({ isDut }) => isDut);
    return [
      kept.length > 0 && `The hit times of ${keptNames} count from ${zero}.`,
      kept.length > 0 &&
        hasNoReference &&
        'Neither the triggers nor the tracking planes have times, so a time resolution is right only against a plane that --require names.',
      lost.length > 0 &&
        `Most hits of ${lostNames} have no time to measure: they need one of their own, within ${Math.floor(FINE_RANGE_NS / 1000)} µs of a trigger's time or of another plane's hits.`,
    ].filter((note) => note !== false);
  }

  /** Fills `event` with one event after another, and gives their numbers. */
  private *settled(groups: PlaneGroup[], event: EventTimes): Generator<number, void> {
    const { unit } = this;
    const records = new RecordCursor(merged(groups.map(timeBlocksOf)));
    const triggers = new RecordCursor(unit?.source.triggerTimes.blocks() ?? []);
    const shiftNs = unit ? Number(unit.source.triggerTimeOriginNs - this.originNs) + unit.timeOffsetNs : NaN;
    event.useClocks(this.clocks.kinds());
    while (records.block) {
      const number = records.block.doubles[2 * records.slot];
      event.count = 0;
      readEvent(records, number, event);
      event.settle(number, timeOfTrigger(triggers, number - (unit?.triggerOffset ?? 0)) + shiftNs);
      yield number;
    }
  }
}

const timeBlocksOf = (group: PlaneGroup): Blocks => group.timeBlocks?.() ?? withoutTimes(group.blocks());

function readEvent(records: RecordCursor, number: number, event: EventTimes): void {
  for (; records.block?.doubles[2 * records.slot] === number; records.advance()) {
    const { block, slot } = records;
    event.add(block.words[4 * slot + 3] & PLANE_BITS, timeOfRecord(block.words, slot));
  }
}

/** Moves on to this trigger. NaN if the unit lacks it. */
function timeOfTrigger(triggers: RecordCursor, number: number): number {
  while (triggers.block && triggers.block.doubles[2 * triggers.slot + 1] < number) triggers.advance();
  const { block, slot } = triggers;
  return block?.doubles[2 * slot + 1] === number ? block.doubles[2 * slot] : NaN;
}
