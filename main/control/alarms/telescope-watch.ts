import type { PlaneHealth } from '../../../common/alarms.js';
import type { Condition } from '../../../common/devices.js';
import type { HistogramSet } from '../../../common/histogram.js';
import type { Setup } from '../../../common/setup.js';
import { COUNTER } from '../../pipelines/telescope/layout.js';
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

class WatchedPlane {
  pixels: PixelWatch;
  readonly efficiency: EfficiencyWatch;
  /** Its hits and probes so far, and when each last changed. */
  counters = [COUNTER.hits, COUNTER.probes].map((bin) => ({ bin, count: 0, changedMs: -Infinity }));

  constructor(
    readonly name: string,
    private readonly plane: Setup['planes'][number],
  ) {
    this.pixels = new PixelWatch(plane);
    this.efficiency = new EfficiencyWatch(name);
  }

  forget(): void {
    this.pixels = new PixelWatch(this.plane);
    this.efficiency.forget();
    for (const counter of this.counters) counter.changedMs = -Infinity;
  }
}

/** Judges the planes by the last few seconds of the run's histograms. New settings get a new watch. */
export class TelescopeWatch {
  private readonly drift: DriftWatch;
  private readonly planes: WatchedPlane[];
  private readonly window: TrackWindow;
  private resting = '';
  /** Undefined: the windows have yet to open. */
  private openedMs: { pixels: number; tracks: number } | undefined;
  private unsettledMs: number | undefined;

  constructor(setup: Setup, earlier?: TelescopeWatch) {
    this.planes = setup.planes.map((plane) => new WatchedPlane(plane.geometry.name, plane));
    this.window = new TrackWindow(setup.planes.map(({ geometry }) => geometry));
    this.drift = new DriftWatch(setup, earlier?.drift);
  }

  /** What the planes are compared with stays, and what was found wrong in the last run goes. */
  beginRun(): void {
    for (const plane of this.planes) plane.forget();
    this.drift.beginRun();
    this.openedMs = this.unsettledMs = undefined;
  }

  /** `resting` names the planes that are known not to be at work. What they count would pass for an inefficiency. */
  check(histograms: HistogramSet, setup: Setup, resting: string[], nowMs: number): Condition[] {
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
    if (this.openedMs) this.closeWindows(this.openedMs, histograms, setup, resting, nowMs);
    else if (nowMs - (this.unsettledMs ??= nowMs) >= SETTLING_MS) {
      for (const { pixels } of planes) pixels.skip(histograms);
      this.window.take(histograms);
      this.openedMs = { pixels: nowMs, tracks: nowMs };
    }
    for (const plane of planes) if (resting.includes(plane.name)) plane.forget();
    return [
      ...planes.flatMap(({ pixels, efficiency }) => [...pixels.conditions, ...efficiency.conditions]),
      ...this.drift.conditions,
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
    setup: Setup,
    resting: string[],
    nowMs: number,
  ): void {
    const { planes } = this;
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
}
