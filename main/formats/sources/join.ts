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
import { GivenOffsets } from './offsets.js';
import { hitPackets } from './packets.js';
import { hitCountOf, type PlaneGroup, shifted, shiftOfAll } from './plane-group.js';
import type { Blocks } from './record-store.js';
import { merged, SortedRecords } from './sorting.js';
import { checkStep, type StepCheckOptions } from './step-check.js';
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

/** The one event builder for files: it brings sources onto one trigger count or one clock, and merges their hits. */
export class SourceJoin {
  timing: Timing = 'triggered';
  readonly outOfStep: OutOfStep[] = [];
  private groups: PlaneGroup[] = [];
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
    let origin: bigint;
    if (triggered.length === 0) {
      this.timing = 'triggerless';
      origin = this.originOf(timed, this.timeOffsets);
      const groups = timed.flatMap((source) =>
        this.groupsOf(source, origin, (plane) => this.timeOffsets.of(source, plane)),
      );
      const laterOffsets = geometry.planes.map(({ timeOffsetNs }) => timeOffsetNs);
      this.groups = await this.checked(
        groups,
        groups,
        { tolerance: options.timeWindowNs, laterOffsets, origin: 0 },
        this.gaps,
      );
    } else {
      origin = this.originOf(triggered, this.triggerOffsets);
      const groups = triggered.flatMap((source) =>
        this.groupsOf(source, origin, (plane) => this.triggerOffsets.of(source, plane)),
      );
      const byTime = timed.length > 0 ? await this.givenToTriggers(timed, groups, origin) : [];
      const checked = await this.checked(
        groups,
        [...groups, ...byTime],
        { tolerance: 0, origin: Number(origin) },
        this.gaps,
      );
      this.groups = cutToCommon([...checked, ...byTime], geometry, notes);
    }
    if (origin !== 0n) {
      notes.push(
        this.timing === 'triggered'
          ? `Events are counted from number ${origin}.`
          : `Times are counted from ${origin} ns.`,
      );
    }
    notes.push(...overlapNotes(this.groups, geometry, Number(origin)));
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
    return withGaps(hitPackets(merged(groups.map((group) => group.blocks())), hitCount), this.allGaps.inOrder());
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
    const hasTimes = (source: DataSource): boolean => !isTriggered(source) || source.covers !== undefined;
    this.triggerOffsets.check('--trigger-offset', sources, isTriggered, 'Give them a --time-offset');
    this.timeOffsets.check('--time-offset', sources, hasTimes, 'Give them a --trigger-offset, or add --build-by time');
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

  private inOrder(hits: HitStore): { blocks(): Blocks } {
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
    const planes = [...this.geometry.planes.keys()].filter((plane) => hits.hitsPerPlane[plane] > 0);
    const [first, last] = source.covers ?? [hits.earliest, hits.latest];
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
    };
    return [...new Set(planes.map(offsetOf))].map((offset) => {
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
      const own = planes.filter((plane) => offsetOf(plane) === offset);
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

  private async checked(
    groups: PlaneGroup[],
    anchors: PlaneGroup[],
    how: Pick<StepCheckOptions, 'tolerance' | 'laterOffsets' | 'origin'>,
    gaps: Gap[],
  ): Promise<PlaneGroup[]> {
    const { geometry, options } = this;
    const check = await checkStep(groups, anchors, { ...options, ...how, geometry, corrects: options.resync });
    this.outOfStep.push(...check.findings);
    for (const gap of check.gaps) gaps.push(gap);
    return check.groups;
  }

  /** The hits of sources that have only times, under the numbers of the triggers at those times. */
  private async givenToTriggers(
    timed: DataSource[],
    triggered: PlaneGroup[],
    triggerOrigin: bigint,
  ): Promise<PlaneGroup[]> {
    const { geometry, options } = this;
    const unit = this.sources.find(({ triggerTimes }) => triggerTimes.count > 0);
    if (!unit) {
      throw new InputError(
        timed[0].path,
        `its hits have times and no trigger numbers, but those of ${triggered[0].source.path} are joined by trigger, and no file says when the triggers came`,
        "Add the trigger unit's EUDAQ2 file; or, if all files have times, add --build-by time",
      );
    }
    const times = new TriggerTimes(
      unit,
      Number(unit.origin - triggerOrigin) + this.triggerOffsets.of(unit),
      this.timeOffsets.of(unit),
    );
    this.owned.push(times);
    const groups = timed
      .flatMap((source) =>
        this.groupsOf(
          source,
          unit.triggerTimeOriginNs,
          (plane) => this.timeOffsets.of(source, plane) + geometry.planes[plane].timeOffsetNs,
        ),
      )
      .map((group) => ({ ...group, offset: this.timeOffsets.of(group.source, group.planes[0]) }));
    const anchors = triggered.map((group) => ({ ...group, blocks: () => times.timed(group.blocks()) }));
    const toleranceNs = options.building.timeToleranceNs;
    const gaps: Gap[] = [];
    const checked = await this.checked(
      groups,
      [...anchors, ...groups],
      { tolerance: Math.max(1, toleranceNs), origin: 0 },
      gaps,
    );
    for (const gap of gaps) this.gaps.push(times.gapOf(gap, toleranceNs));
    return checked.map((group) => {
      const { hits, unassigned } = times.assign(group, toleranceNs);
      this.owned.push(hits);
      const ordered = this.inOrder(hits);
      const names = group.planes.map((plane) => geometry.planes[plane].name).join(', ');
      options.notes.push(
        `The hits of ${names} are joined to the triggers within ${toleranceNs} ns of them (--time-tolerance). ${unassigned} of ${hitCountOf(group)} meet no trigger, and are left out.`,
      );
      return {
        ...group,
        timing: 'triggered',
        gaps: changedGaps([group.gaps], (gap) => [times.gapOf(gap, toleranceNs)]),
        first: times.triggerFrom(group.first - toleranceNs),
        last: times.triggerFrom(group.last + toleranceNs) - 1,
        blocks: () => ordered.blocks(),
      };
    });
  }
}
