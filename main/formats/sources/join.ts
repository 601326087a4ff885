import type { BuildingSettings } from '../../../common/eudaq/eudaq.js';
import type { Geometry } from '../../../common/geometry/geometry.js';
import type { Timing } from '../../../common/planes/summary.js';
import type { OutOfStep } from '../../../common/planes/synchronisation.js';
import { InputError } from '../../../common/text/errors.js';
import { type Gap, withGaps } from '../gap-packet.js';
import type { SourcePacket } from '../hit-source.js';
import { countThroughWraps } from './counter-wraps.js';
import { cutToCommon, overlapNotes, uncoveredGaps } from './coverage.js';
import type { DataSource } from './data-source.js';
import { changedGaps, GapStore } from './gaps.js';
import type { HitStore } from './hit-store.js';
import { checkAgainstTriggers, givenToTriggers } from './join-by-time.js';
import { GivenOffsets } from './offsets.js';
import { hitPackets } from './packets.js';
import { hitCountOf, type PlaneGroup, shifted, shiftOfAll } from './plane-group.js';
import type { Blocks } from './record-store.js';
import { SortedRecords } from './sorting.js';
import { checkStep, type StepCheck, type StepCheckOptions } from './step-check.js';
import { HitTimes, type TriggerUnit } from './times/hit-times.js';
import { TriggerTimes } from './trigger-times.js';

const MAX_SPREAD = 2n ** 52n;

export interface JoinOptions {
  building: BuildingSettings;
  /** The largest spread of one particle's hit times. */
  timeWindowNs: number;
  /** Corrects what the hit positions show to be out of step. */
  resync: boolean;
  notes: string[];
  pause(): Promise<void>;
}

const byOffset = (planes: number[], offsetOf: (plane: number) => number): [offset: number, planes: number[]][] =>
  [...new Set(planes.map(offsetOf))].map((offset) => [offset, planes.filter((plane) => offsetOf(plane) === offset)]);

/** The one event builder for files: it brings sources onto one trigger count or one clock, and merges their hits. */
export class SourceJoin {
  timing: Timing = 'triggered';
  readonly outOfStep: OutOfStep[] = [];
  private groups: PlaneGroup[] = [];
  private hitTimes!: HitTimes;
  /** Those that the joining itself finds, and then all. */
  private readonly gaps: Gap[] = [];
  private readonly allGaps = new GapStore();
  private readonly triggerOffsets: GivenOffsets;
  private readonly timeOffsets: GivenOffsets;
  private readonly owned: { close(): void }[] = [this.allGaps];

  constructor(
    private readonly sources: DataSource[],
    private readonly geometry: Geometry,
    private readonly options: JoinOptions,
  ) {
    this.triggerOffsets = new GivenOffsets(options.building.triggerOffsets, geometry);
    this.timeOffsets = new GivenOffsets(options.building.timeOffsetsNs, geometry);
  }

  async join(): Promise<void> {
    const { geometry, options } = this;
    const { notes } = options;
    this.checkNames();
    for (const source of this.sources) notes.push(...countThroughWraps(source));
    const [triggered, timed] = (['triggered', 'triggerless'] as const).map((timing) =>
      this.sources.filter((source) => source.timing === timing && source.hits.count > 0),
    );
    if (triggered.length === 0) this.timing = 'triggerless';
    const origin =
      this.timing === 'triggered'
        ? this.originOf(triggered, this.triggerOffsets)
        : this.originOf(timed, this.timeOffsets);
    const unit = this.triggerUnit(origin);
    this.hitTimes = new HitTimes(triggered, geometry, this.timeOffsets, unit);
    if (this.timing === 'triggerless') {
      const groups = timed.flatMap((source) =>
        this.groupsOf(source, origin, (plane) => this.timeOffsets.of(source, plane)),
      );
      const laterOffsets = geometry.planes.map(({ timeOffsetNs }) => timeOffsetNs);
      const how = { ...this.checking, tolerance: options.timeWindowNs, laterOffsets, origin: 0 };
      this.groups = this.take(await checkStep(groups, groups, how));
    } else {
      const groups = triggered.flatMap((source) =>
        this.groupsOf(source, origin, (plane) => this.triggerOffsets.of(source, plane)),
      );
      const byTime = timed.length > 0 ? await this.joinedByTime(timed, triggered[0], unit) : undefined;
      const all = [...groups, ...(byTime?.groups ?? [])];
      const check = await checkStep(all, all, { ...this.checking, tolerance: 0, origin: Number(origin) });
      if (byTime) {
        // One check need not complain of a plane about which the other has a verdict.
        for (const plane of check.judged) byTime.remarks.delete(plane);
        for (const { plane: name } of byTime.findings)
          check.remarks.delete(geometry.planes.findIndex((plane) => plane.name === name));
        this.take(byTime);
      }
      this.groups = cutToCommon(this.take(check), geometry, notes);
    }
    if (origin !== 0n) {
      notes.push(
        this.timing === 'triggered'
          ? `Events are counted from number ${origin}.`
          : `Times are counted from ${origin} ns.`,
      );
    }
    notes.push(...overlapNotes(this.groups, geometry, Number(origin)), ...this.hitTimes.notes(this.groups));
    this.keepGaps([
      this.gaps,
      ...this.groups.map(({ gaps }) => gaps),
      ...this.gapsOfPlanesWithoutHits(origin),
      // The ranges of sources that are out of step cannot be compared.
      uncoveredGaps(
        this.groups,
        geometry,
        this.outOfStep.every(({ isCorrected }) => isCorrected) ? notes : [],
        Number(origin),
      ),
    ]);
  }

  packets(): Iterable<SourcePacket> {
    const { groups } = this;
    const hitCount = groups.reduce((count, group) => count + hitCountOf(group), 0);
    return withGaps(hitPackets(this.hitTimes.mergedHits(groups), hitCount, this.timing), this.allGaps.inOrder());
  }

  close(): void {
    for (const each of this.owned) each.close();
  }

  private keepGaps(lists: Iterable<Gap>[]): void {
    const { groups } = this;
    // The reconstruction counts time in cells, which need finite ends.
    const first = Math.min(...groups.map((group) => group.first));
    const end = Math.max(...groups.map(({ last }) => last)) + 1;
    for (const [plane, from, to] of changedGaps(lists)) {
      if (from < end && to > first && from < to) this.allGaps.push([plane, Math.max(first, from), Math.min(end, to)]);
    }
  }

  private checkNames(): void {
    const { sources } = this;
    const isTriggered = ({ timing }: DataSource): boolean => timing === 'triggered';
    // A producer's events have times beside their numbers.
    const hasTimes = (source: DataSource): boolean =>
      !isTriggered(source) || source.covers !== undefined || source.hitTimes.count > 0;
    const hasTriggers = sources.some((source) => isTriggered(source) && source.hits.count > 0);
    const noTriggers: [string, string] = [
      'these hits are joined by their times, without triggers',
      'Give them a --time-offset',
    ];
    const noTimes: [string, string] = [
      'these hits are joined by their trigger numbers',
      'Give them a --trigger-offset, or add --build-by time if they have times too',
    ];
    this.triggerOffsets.check('--trigger-offset', sources, (source) => hasTriggers || isTriggered(source), noTriggers);
    this.timeOffsets.check('--time-offset', sources, hasTimes, noTimes);
    this.options.notes.push(
      ...this.triggerOffsets.overruledNotes('--trigger-offset', sources),
      ...this.timeOffsets.overruledNotes('--time-offset', sources),
    );
  }

  /** What is taken off all numbers or times, if any are too large for a float64 to hold them exactly. */
  private originOf(sources: DataSource[], offsets: GivenOffsets): bigint {
    if (sources.every(({ origin }) => origin === 0n)) return 0n;
    const starts = sources.map((source) => {
      const plane = source.hits.hitsPerPlane.findIndex((count) => count > 0);
      return source.origin + BigInt(Math.floor(source.hits.earliest)) + BigInt(Math.floor(offsets.of(source, plane)));
    });
    return starts.reduce((a, b) => (a < b ? a : b));
  }

  private triggerUnit(triggerOrigin: bigint): TriggerUnit | undefined {
    const source = this.sources.find(({ triggerTimes }) => triggerTimes.count > 0);
    if (!source) return undefined;
    const triggerOffset = Number(source.origin - triggerOrigin) + this.triggerOffsets.of(source);
    return { source, triggerOffset, timeOffsetNs: this.timeOffsets.of(source) };
  }

  /** Takes the store over. */
  private inOrder(hits: HitStore): { blocks(): Blocks } {
    this.owned.push(hits);
    if (hits.isInOrder) return hits;
    const sorted = new SortedRecords(hits);
    this.owned.push(sorted);
    // Its counts are all that is still needed.
    hits.close();
    return sorted;
  }

  /** A group for each offset that the source's planes have. */
  private groupsOf(source: DataSource, origin: bigint, offsetOf: (plane: number) => number): PlaneGroup[] {
    const { hits, timing, gaps } = source;
    const planes = hits.planesHit(this.geometry);
    const [first, last] = source.covers ?? [hits.earliest, hits.latest];
    const timeRecords = this.hitTimes.recordsOf(source);
    const orderedTimes = timeRecords && this.inOrder(timeRecords);
    const ordered = this.inOrder(hits);
    const whole: PlaneGroup = {
      source,
      planes,
      timing,
      offset: 0,
      gaps: changedGaps([gaps], (gap) => (planes.includes(gap[0]) ? [gap] : [])),
      first,
      last,
      blocks: () => ordered.blocks(),
      timeBlocks: orderedTimes && (() => orderedTimes.blocks()),
    };
    return byOffset(planes, offsetOf).map(([offset, own]) => {
      const shift = source.origin - origin + BigInt(Math.floor(offset));
      const start = shift + BigInt(Math.floor(first));
      if (start >= MAX_SPREAD || start <= -MAX_SPREAD) {
        const [flag, unit] = timing === 'triggered' ? ['--trigger-offset', ''] : ['--time-offset', 'ns'];
        const remedy = `Give files of one run, or bring it near them with ${flag} ${source.name}=${BigInt(Math.floor(offset)) - start}${unit}`;
        throw new InputError(
          source.path,
          'it counts on another clock than the other files, more than 2^52 away',
          remedy,
        );
      }
      return { ...shifted(whole, own, shiftOfAll(Number(shift) + offset - Math.floor(offset))), offset };
    });
  }

  /** A producer whose events all failed has no hits, and must not seem inefficient either. */
  private gapsOfPlanesWithoutHits(origin: bigint): Iterable<Gap>[] {
    const { sources, geometry } = this;
    const offsets = this.timing === 'triggered' ? this.triggerOffsets : this.timeOffsets;
    // A plane that one file lacks may be in another.
    const hasHits = geometry.planes.map((_, plane) => sources.some(({ hits }) => hits.hitsPerPlane[plane] > 0));
    return sources
      .filter(({ timing }) => timing === this.timing)
      .map((source) =>
        changedGaps([source.gaps], ([plane, from, to]) => {
          if (hasHits[plane]) return [];
          const shift = Number(source.origin - origin) + offsets.of(source, plane);
          return [[plane, from + shift, to + shift]];
        }),
      );
  }

  private get checking(): Pick<StepCheckOptions, 'geometry' | 'corrects' | 'pause'> {
    const { geometry, options } = this;
    return { geometry, corrects: options.resync, pause: () => options.pause() };
  }

  private take({ groups, findings, gaps, remarks }: StepCheck): PlaneGroup[] {
    this.outOfStep.push(...findings);
    this.options.notes.push(...remarks.values());
    for (const gap of gaps) this.gaps.push(gap);
    return groups;
  }

  /** The hits of sources that have only times, under the numbers of the triggers at those times. */
  private async joinedByTime(
    timed: DataSource[],
    triggered: DataSource,
    unit: TriggerUnit | undefined,
  ): Promise<StepCheck> {
    const { geometry, options } = this;
    if (!unit) {
      throw new InputError(
        timed[0].path,
        `its hits have times and no trigger numbers, but those of ${triggered.path} are joined by trigger, and no file says when the triggers came`,
        "Add the trigger unit's EUDAQ2 file; or, if all files have times, add --build-by time",
      );
    }
    const times = new TriggerTimes(unit.source, unit.triggerOffset, unit.timeOffsetNs);
    this.owned.push(times);
    const groups = timed
      .flatMap((source) =>
        this.groupsOf(
          source,
          unit.source.triggerTimeOriginNs,
          (plane) => this.timeOffsets.of(source, plane) + geometry.planes[plane].timeOffsetNs,
        ),
      )
      .map((group) => ({ ...group, offset: this.timeOffsets.of(group.source, group.planes[0]) }));
    const how = { ...this.checking, tolerance: Math.max(1, options.building.timeToleranceNs) };
    const check = await checkAgainstTriggers(groups, times, how);
    const numbered = check.groups.flatMap((checked) => {
      const { group, note } = givenToTriggers(checked, times, how, this.hitTimes.clocks, (hits) => this.inOrder(hits));
      options.notes.push(note);
      return byOffset(group.planes, (plane) => this.triggerOffsets.of(group.source, plane)).map(([offset, planes]) => ({
        ...shifted(group, planes, shiftOfAll(offset)),
        offset,
      }));
    });
    return { ...check, groups: numbered };
  }
}
