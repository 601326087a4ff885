import { medianOf } from '../../../../common/statistics/median.js';
import type { PlaneHealth } from '../../../../common/alarms/alarms.js';
import type { AlarmCondition } from '../../../../common/devices/devices.js';
import type { HistogramSet } from '../../../../common/histograms/histogram.js';
import type { PlaneSetup, Setup } from '../../../../common/setup/setup.js';
import { COUNTER } from '../layout.js';
import { efficiencySettings, residualSettings, sensorSettings } from './comparable.js';
import { DriftWatch } from './drift-watch.js';
import { EfficiencyWatch } from './efficiency-watch.js';
import { PixelWatch } from './pixel-watch.js';
import { placesOf } from './shifts.js';
import { TrackWindow } from './track-window.js';

const WINDOW_MS = 2000;
/** Data from before a change is still on its way for this long. */
const SETTLING_MS = 1000;
/** A plane that no track has probed for this long, or that has had no hit, is not being measured. */
const UNMEASURED_MS = 4000;
/** If a window takes longer to fill, too few tracks are left to follow a move with. */
const FOLLOWING_MS = 10_000;
/** A plane with so many times the hits of the median plane is mostly noise. */
const FLOOD_FACTOR = 5;

class WatchedPlane {
  pixels: PixelWatch;
  readonly efficiency: EfficiencyWatch;
  /** Its hits and probes so far, and when each last changed. */
  counters = [COUNTER.hits, COUNTER.probes].map((bin) => ({ bin, count: 0, changedMs: -Infinity }));

  /** Whether its last change of settings has flooded it with noise; undefined until that is measured. */
  isFlooded: boolean | undefined = false;
  readonly name: string;
  private readonly settings: { sensor: string; efficiency: string };

  /** It goes on with those of the `earlier` watches whose settings are unchanged. */
  constructor(
    private readonly setup: Setup,
    private readonly plane: PlaneSetup,
    earlier?: WatchedPlane,
  ) {
    this.name = plane.geometry.name;
    const { sensor, efficiency } = (this.settings = {
      sensor: sensorSettings(setup, plane),
      efficiency: efficiencySettings(setup, plane),
    });
    this.pixels = earlier?.settings.sensor === sensor ? earlier.pixels : new PixelWatch(plane, setup.chips[plane.chip]);
    this.efficiency = earlier?.settings.efficiency === efficiency ? earlier.efficiency : new EfficiencyWatch(this.name);
    if (!earlier) return;
    this.counters = earlier.counters;
    this.isFlooded = this.pixels === earlier.pixels ? earlier.isFlooded : undefined;
  }

  forget(): void {
    this.pixels = new PixelWatch(this.plane, this.setup.chips[this.plane.chip]);
    this.efficiency.forget();
    for (const counter of this.counters) counter.changedMs = -Infinity;
  }
}

/** Judges the planes by the last few seconds of the run's histograms. */
export class PlaneWatch {
  private drift: DriftWatch;
  private planes: WatchedPlane[];
  private window: TrackWindow;
  private resting = '';
  /** Undefined: the windows have yet to open. */
  private openedMs: { pixels: number; tracks: number } | undefined;
  private unsettledMs: number | undefined;

  constructor(private setup: Setup) {
    this.planes = setup.planes.map((plane) => new WatchedPlane(setup, plane));
    this.window = new TrackWindow(setup.planes.map(({ geometry }) => geometry));
    this.drift = new DriftWatch(setup);
  }

  /** Starts afresh only those comparisons that the change has a bearing on. */
  adopt(setup: Setup): void {
    const { setup: before, planes, drift } = this;
    if (setup === before) return;
    this.setup = setup;
    const earlier = ({ geometry }: PlaneSetup): WatchedPlane | undefined =>
      planes.find(({ name }) => name === geometry.name);
    this.planes = setup.planes.map((plane) => new WatchedPlane(setup, plane, earlier(plane)));
    if (residualSettings(setup) !== residualSettings(before)) {
      this.window = new TrackWindow(setup.planes.map(({ geometry }) => geometry));
      this.drift = new DriftWatch(setup, drift);
    }
    const isAnyNew = this.planes.some(({ efficiency }, index) => efficiency !== planes.at(index)?.efficiency);
    if (isAnyNew || this.drift !== drift) this.openedMs = this.unsettledMs = undefined;
  }

  /** What the planes are compared with stays, and what was found wrong in the last run goes. */
  beginRun(): void {
    for (const plane of this.planes) plane.forget();
    this.drift.beginRun();
    this.openedMs = this.unsettledMs = undefined;
  }

  /** `resting` names the planes that are known not to be at work. What they count would pass for an inefficiency. */
  check(histograms: HistogramSet, resting: string[], nowMs: number): AlarmCondition[] {
    const { planes } = this;
    if (planes.length === 0 || !planes.every(({ name }) => histograms.find(`counters/${name}`))) return [];
    for (const plane of planes) {
      const { bins } = histograms.get(`counters/${plane.name}`);
      for (const counter of plane.counters) {
        if (bins[counter.bin] > counter.count) counter.changedMs = nowMs;
        counter.count = bins[counter.bin];
      }
    }
    if (String(resting) !== this.resting)
      [this.resting, this.openedMs, this.unsettledMs] = [String(resting), undefined, undefined];
    if (this.openedMs) this.closeWindows(this.openedMs, histograms, resting, nowMs);
    else if (nowMs - (this.unsettledMs ??= nowMs) >= SETTLING_MS) {
      for (const { pixels } of planes) pixels.skip(histograms);
      this.window.take(histograms);
      this.openedMs = { pixels: nowMs, tracks: nowMs };
    }
    for (const plane of planes) if (resting.includes(plane.name)) plane.forget();
    return [
      ...planes.flatMap(({ pixels, efficiency }) => [...pixels.alarmConditions, ...efficiency.alarmConditions]),
      ...this.drift.alarmConditions,
    ];
  }

  /** Whether a move is being pinned on a plane, and will soon have an alarm of its own. */
  isFollowingMove(nowMs: number): boolean {
    return this.drift.isSuspicious && nowMs - (this.openedMs?.tracks ?? -Infinity) < FOLLOWING_MS;
  }

  /** A measurement is shown only for as long as the next one is being made. */
  measurementOf(
    index: number,
    hasBeam: boolean,
    nowMs: number,
  ): Pick<PlaneHealth, 'isMeasured' | 'efficiency' | 'residualUm' | 'measuredAgoS'> {
    const { counters, efficiency } = this.planes[index];
    const isMeasured = hasBeam && counters.every(({ changedMs }) => nowMs - changedMs < UNMEASURED_MS);
    if (!isMeasured) efficiency.latest = undefined;
    if (!efficiency.latest) return { isMeasured, efficiency: null };
    const { atMs, ...measured } = efficiency.latest;
    return { isMeasured, ...measured, measuredAgoS: (nowMs - atMs) / 1000 };
  }

  private closeWindows(
    openedMs: { pixels: number; tracks: number },
    histograms: HistogramSet,
    resting: string[],
    nowMs: number,
  ): void {
    const { planes, setup } = this;
    const { noisyPixelHz, efficiencyDrop, alignmentDriftUm } = setup.alarms;
    if (nowMs - openedMs.pixels >= WINDOW_MS) {
      const working = planes.filter(({ name }) => !resting.includes(name));
      for (const { pixels } of working) pixels.check(histograms, noisyPixelHz, (nowMs - openedMs.pixels) / 1000);
      openedMs.pixels = nowMs;
    }
    if (nowMs - openedMs.tracks < WINDOW_MS || !this.window.isFull(histograms)) return;
    openedMs.tracks = nowMs;
    const samples = this.window
      .take(histograms)
      .map((sample, index) => (sample.hits > 0 && !resting.includes(planes[index].name) ? sample : undefined));
    this.followChanges(samples.map((sample) => sample?.hits ?? 0));
    // Tracks that lack a plane have other residuals, without anything having moved.
    const isWhole = samples.every((sample, index) => sample !== undefined || setup.planes[index].geometry.isDut);
    const hasMoved = isWhole && this.drift.add(placesOf(samples), alignmentDriftUm);
    samples.forEach((sample, index) => {
      const { efficiency } = planes[index];
      if (!sample) efficiency.forget();
      else if (hasMoved) efficiency.startAfresh();
      else efficiency.add(sample, efficiencyDrop, nowMs);
    });
  }

  /** A tracking plane whose threshold was set into the noise makes the others look inefficient. */
  private followChanges(hits: number[]): void {
    const tracking = this.planes.filter((_, index) => !this.setup.planes[index].geometry.isDut);
    const changed = tracking.filter(({ isFlooded }) => isFlooded === undefined);
    for (const plane of changed) plane.isFlooded = hits[this.planes.indexOf(plane)] > FLOOD_FACTOR * medianOf(hits);
    for (const plane of this.planes) {
      if (changed.every((other) => other === plane)) continue;
      plane.efficiency.followTracks(tracking.some((other) => other !== plane && other.isFlooded));
    }
  }
}
