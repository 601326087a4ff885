import type { AlarmCondition } from '../../../../common/devices/devices.js';
import { telescopeSettingsOf } from '../../../../common/telescope/telescope.js';
import { geometryOf, type Setup } from '../../../../common/setup/setup.js';
import { sum } from '../../../../common/statistics/sum.js';
import { MovedPlaneFit, type PlaneMove, type Shift } from '../alignment/moved-plane.js';
import { isSamePeak, type Place, shiftsBetween } from './shifts.js';
import { WINDOW_TRACKS } from './track-window.js';

/** A shift alarms beyond the limit and five standard errors, and holds until it is well inside both. */
const RAISING = { limits: 1, sigmas: 5 };
const HOLDING = { limits: 0.5, sigmas: 3.5 };
const REFERENCE_WINDOWS = 5;
const RECENT_WINDOWS = 8;
/** Windows that a move must last before it alarms. More are gathered first if they do not point at one plane. */
const CONFIRMING_WINDOWS = { named: 2, unnamed: 5 };

function moveText({ moveUm, errorUm }: PlaneMove): string {
  const largestUm = Math.max(...moveUm.map(Math.abs));
  const isWorthNaming = (um: number, axis: number): boolean =>
    Math.abs(um) === largestUm || Math.abs(um) > Math.max(3 * errorUm[axis], largestUm / 10);
  const rounded = (um: number): string => String(Math.round(Number(um.toPrecision(2)))).replace('-', '−');
  return moveUm
    .flatMap((um, axis) => (isWorthNaming(um, axis) ? `${rounded(um)} µm in ${'xy'[axis]}` : []))
    .join(' and ');
}

/** Compares the planes' residuals with the first under these settings. It outlives runs, to notice a knock in an access. */
export class DriftWatch {
  alarmConditions: AlarmCondition[] = [];
  /** The latest windows differ from the reference, whether or not that has alarmed yet. */
  isSuspicious = false;
  private reference: Place[] = [];
  /** The windows since the planes last moved. */
  private recent: Place[][] = [];
  /** Of this run, since the planes last moved. The window in which they did counts, although it is not used. */
  private windows = 0;
  private hasAlarmed = false;
  /** The reference comes from before a change of the setup. */
  private isInherited = false;
  /** The alarm keeps its subject until the planes move again. */
  private isNamed = false;
  private fit: MovedPlaneFit | undefined;

  /** A change of the setup does not put a plane back, so the alarm of the `earlier` watch holds until data say so. */
  constructor(
    private readonly setup: Setup,
    earlier?: DriftWatch,
  ) {
    const identityOf = ({ name, planes }: Setup): string => String([name, planes.map(({ geometry }) => geometry.name)]);
    if (!earlier?.hasAlarmed || identityOf(earlier.setup) !== identityOf(setup)) return;
    [this.reference, this.alarmConditions] = [earlier.reference, earlier.alarmConditions];
    this.hasAlarmed = this.isInherited = true;
  }

  /** Only this run's data raise an alarm in it. */
  beginRun(): void {
    [this.alarmConditions, this.windows, this.isNamed] = [[], 0, false];
  }

  /** True if the planes have moved since the window before. */
  add(window: Place[], limitUm: number): boolean {
    const exceeds = (shifts: Shift[], { limits, sigmas } = RAISING): boolean =>
      shifts.some(({ shiftUm, errorUm }) => Math.abs(shiftUm) > Math.max(limits * limitUm, sigmas * errorUm));
    const before = this.recent.flat();
    // Both ways, because a move can also bring lost tracks back.
    if (exceeds(shiftsBetween(before, window)) || exceeds(shiftsBetween(window, before))) {
      // This window mixes both positions.
      [this.recent, this.windows, this.isNamed, this.isSuspicious] = [[], 1, false, true];
      return true;
    }
    this.recent = [...this.recent, window].slice(-RECENT_WINDOWS);
    this.windows++;
    if (this.reference.length === 0) this.extendReference(window);
    if (this.windows < CONFIRMING_WINDOWS.named) return false;

    const { isInherited } = this;
    if (isInherited) [this.reference, this.isInherited] = [this.referenceAfterChange(), false];
    const shifts = shiftsBetween(this.reference, this.recent.flat());
    this.isSuspicious = exceeds(shifts, this.alarmConditions.length > 0 && !isInherited ? HOLDING : RAISING);
    if (this.isSuspicious) this.raise(shifts);
    // Without any shift to go by, the planes are not known to be back.
    else if (shifts.length > 0) {
      [this.alarmConditions, this.hasAlarmed, this.isNamed] = [[], false, false];
      if (isInherited) this.reference = [];
      // The newest window may hold the beginning of a move.
      this.extendReference(this.recent.at(-2) ?? []);
    }
    return false;
  }

  private extendReference(window: Place[]): void {
    const isWanted = (place: Place): boolean => {
      const own = this.reference.filter((other) => isSamePeak(place, other));
      const isEnough = own.length >= REFERENCE_WINDOWS && sum(own.map(({ entries }) => entries)) >= WINDOW_TRACKS;
      return place.entries > 0 && !isEnough && !own.includes(place);
    };
    this.reference = [...this.reference, ...window.filter(isWanted)];
  }

  /** An alignment centres the residuals of the telescope, of a device under test, or of both. The others stay. */
  private referenceAfterChange(): Place[] {
    const partOf = (plane: number): number => (this.setup.planes[plane].geometry.isDut ? plane : -1);
    const centred = this.reference.map((place) => (place.kind === 'residual' ? { ...place, meanUm: 0 } : place));
    const [fromOld, fromZero] = [this.reference, centred].map((places) => shiftsBetween(places, this.recent.flat()));
    const chi2 = (shifts: Shift[], part: number): number =>
      sum(shifts.filter(({ plane }) => partOf(plane) === part).map(({ shiftUm, errorUm }) => (shiftUm / errorUm) ** 2));
    return this.reference.map((place, index) =>
      chi2(fromZero, partOf(place.plane)) < chi2(fromOld, partOf(place.plane)) ? centred[index] : place,
    );
  }

  private raise(shifts: Shift[]): void {
    const { setup } = this;
    const nameOf = ({ plane }: PlaneMove): string => setup.planes[plane].geometry.name;
    this.fit ??= new MovedPlaneFit(geometryOf(setup), telescopeSettingsOf(setup));
    const all = this.fit.suspects(shifts);
    const accused = all.filter((suspect) => nameOf(suspect) === this.alarmConditions[0]?.subject);
    const suspects = this.isNamed || accused.length > 0 ? accused : all;
    if (suspects.length !== 1 && (this.isNamed || this.windows < CONFIRMING_WINDOWS.unnamed)) return;

    const alternatives = suspects.map((suspect) => `${nameOf(suspect)} by about ${moveText(suspect)}`).join(', or ');
    const what =
      suspects.length === 1
        ? `Plane ${nameOf(suspects[0])} has moved by about ${moveText(suspects[0])}.`
        : suspects.length > 1
          ? `A plane has moved, and the residuals do not tell which: ${alternatives}.`
          : 'The residuals have moved, and no single plane explains it. Several may have moved.';
    this.hasAlarmed = true;
    this.isNamed = suspects.length === 1;
    this.alarmConditions = [
      {
        code: 'alignment-drift',
        subject: this.isNamed ? nameOf(suspects[0]) : undefined,
        severity: 'warning',
        what,
        remedy:
          'Note it in the logbook. In Alignment, press Align and then Accept: the fit uses only data from after the move.',
      },
    ];
  }
}
