import type { PlaneHealth } from '../../../common/alarms.js';
import type { Condition } from '../../../common/devices.js';
import { counted } from '../../../common/format.js';
import type { HistogramSet } from '../../../common/histogram.js';
import type { AlarmSettings, PlaneSetup } from '../../../common/setup.js';
import { clopperPearson } from '../../../common/statistics/clopper-pearson.js';
import { moments } from '../../../common/statistics/moments.js';
import { findHotPixels } from '../../pipelines/telescope/alignment/hot-pixels.js';
import { COUNTER } from '../../pipelines/telescope/layout.js';

const WINDOW_MS = 2000;
const WINDOW_TRACKS = 200;
/** Windows come every few seconds, all week: a false alarm must be rarer than one in a million. */
const CONFIDENCE = 1 - 1e-6;
const DRIFT_SIGMAS = 5;
const MASK_FAILURE_HITS = 10;
const NAMED_PIXELS = 3;

/** A large sensor's map has megabytes: new ones every few seconds would stall run control with garbage. */
let gainMemory = new Float64Array(0);

/**
 * Compares one plane's latest few seconds with what it has done under the same settings. It outlives runs, so that a
 * knock during an access shows in the next one; new settings get a new watch.
 */
export class PlaneWatch {
  readonly name: string;
  efficiency: PlaneHealth['efficiency'] = null;
  residualUm: PlaneHealth['residualUm'];
  /** Histogram contents when the present windows opened. */
  private readonly marks = new Map<string, Float64Array>();
  private pixelWindowMs: number | undefined;
  private trackWindowMs = 0;
  private isSettling = true;
  private bestEfficiency = 0;
  private readonly firstMeans: { meanUm: number; errorUm: number }[] = [];
  private pixelConditions: Condition[] = [];
  private trackConditions: Condition[] = [];

  constructor(private readonly plane: PlaneSetup) {
    this.name = plane.geometry.name;
  }

  /** The histograms start afresh. */
  beginRun(): void {
    this.marks.clear();
    this.pixelWindowMs = undefined;
    this.efficiency = null;
    this.residualUm = undefined;
  }

  /** For as long as the plane is silent. What is counted meanwhile would pass for an inefficiency once it is mended. */
  forgetWindows(): void {
    this.pixelWindowMs = undefined;
    this.isSettling = true;
    this.pixelConditions = this.trackConditions = [];
  }

  check(histograms: HistogramSet, limits: AlarmSettings, nowMs: number): Condition[] {
    if (!histograms.find(`counters/${this.name}`)) return [];
    if (this.pixelWindowMs === undefined || (this.isSettling && nowMs - this.pixelWindowMs >= WINDOW_MS / 2)) {
      // Data taken under the settings before is still on its way when a watch begins.
      this.isSettling &&= this.pixelWindowMs === undefined;
      for (const kind of ['hit-map', 'masked-hit-map', 'counters', 'residual-x', 'residual-y'])
        this.take(histograms, kind);
      this.pixelWindowMs = this.trackWindowMs = nowMs;
    }
    if (nowMs - this.pixelWindowMs >= WINDOW_MS) {
      const durationS = (nowMs - this.pixelWindowMs) / 1000;
      this.pixelConditions = [
        ...this.noisyPixels(histograms, limits.noisyPixelHz, durationS),
        ...this.failedMask(histograms),
      ];
      this.pixelWindowMs = nowMs;
    }
    const probes = histograms.get(`counters/${this.name}`).bins[COUNTER.probes];
    const newProbes = probes - (this.marks.get('counters')?.[COUNTER.probes] ?? 0);
    if (nowMs - this.trackWindowMs >= WINDOW_MS && newProbes >= WINDOW_TRACKS) {
      this.trackConditions = [...this.efficiencyDrop(histograms, limits), ...this.drift(histograms, limits)];
      this.trackWindowMs = nowMs;
    }
    return [...this.pixelConditions, ...this.trackConditions].map((condition) => ({
      ...condition,
      subject: this.name,
    }));
  }

  /** What a histogram has gained since it was last taken. Valid until any watch takes another. */
  private take(histograms: HistogramSet, kind: string): Float64Array {
    const { bins } = histograms.get(`${kind}/${this.name}`);
    let mark = this.marks.get(kind);
    if (!mark) this.marks.set(kind, (mark = new Float64Array(bins.length)));
    if (gainMemory.length < bins.length) gainMemory = new Float64Array(bins.length);
    const gains = gainMemory.subarray(0, bins.length).fill(0);
    for (let bin = 0; bin < bins.length; bin++) {
      const count = bins[bin];
      if (count === mark[bin]) continue;
      gains[bin] = Math.max(0, count - mark[bin]);
      mark[bin] = count;
    }
    return gains;
  }

  private noisyPixels(histograms: HistogramSet, limitHz: number, durationS: number): Condition[] {
    const { x, y = x } = histograms.get(`hit-map/${this.name}`).spec;
    const hits = this.take(histograms, 'hit-map');
    const noisy = findHotPixels({ columns: x.bins, rows: y.bins }, hits)
      .filter((bin) => hits[bin] > limitHz * durationS)
      .sort((a, b) => hits[b] - hits[a]);
    if (noisy.length === 0) return [];
    const worst = noisy.slice(0, NAMED_PIXELS).map((bin) => {
      const column = ((bin % x.bins) * (x.max - x.min)) / x.bins;
      const row = (Math.floor(bin / x.bins) * (y.max - y.min)) / y.bins;
      return `(${column}, ${row}) at ${Math.round(hits[bin] / durationS)} Hz`;
    });
    const what = `Plane ${this.name} has ${counted(noisy.length, 'noisy pixel')}: ${worst.join(', ')}.`;
    return [{ code: 'noisy-pixels', severity: 'warning', what, remedy: 'Mask them, or raise the threshold.' }];
  }

  private failedMask(histograms: HistogramSet): Condition[] {
    const { chipMask, geometry } = this.plane;
    if (chipMask.length === 0) return [];
    const { x, y = x } = histograms.get(`masked-hit-map/${this.name}`).spec;
    const hits = this.take(histograms, 'masked-hit-map');
    const binOf = (pixel: number): number =>
      Math.floor((Math.floor(pixel / geometry.columns) * y.bins) / (y.max - y.min)) * x.bins +
      Math.floor(((pixel % geometry.columns) * x.bins) / (x.max - x.min));
    // Pixels masked only in the analysis may fire, and on a large sensor they can share a bin with one that may not.
    const onChip = new Set(chipMask);
    const excused = new Set(geometry.maskedPixels.filter((pixel) => !onChip.has(pixel)).map(binOf));
    const firing = chipMask.find((pixel) => hits[binOf(pixel)] >= MASK_FAILURE_HITS && !excused.has(binOf(pixel)));
    if (firing === undefined) return [];
    const place = `(${firing % geometry.columns}, ${Math.floor(firing / geometry.columns)})`;
    const what = `The mask of plane ${this.name} has failed: pixel ${place} is masked on the chip and still fires.`;
    const remedy = 'Stop and configure again. Its hits are recorded, but left out of the reconstruction.';
    return [{ code: 'mask-failed', severity: 'warning', what, remedy }];
  }

  private efficiencyDrop(histograms: HistogramSet, limits: AlarmSettings): Condition[] {
    const counters = this.take(histograms, 'counters');
    const total = counters[COUNTER.probes];
    const matched = Math.min(total, counters[COUNTER.matched]);
    const [low, high] = clopperPearson(matched, total, CONFIDENCE) ?? [0, 1];
    this.efficiency = { matched, total };
    this.bestEfficiency = Math.max(this.bestEfficiency, low);
    if (high >= this.bestEfficiency - limits.efficiencyDrop) return [];
    const [now, before] = [matched / total, this.bestEfficiency].map((share) => (100 * share).toFixed(1));
    const what = `The efficiency of plane ${this.name} has fallen to ${now} %, from at least ${before} %.`;
    const remedy = 'Check its bias, threshold and temperature, and whether it has moved.';
    return [{ code: 'efficiency-drop', severity: 'warning', what, remedy }];
  }

  private drift(histograms: HistogramSet, limits: AlarmSettings): Condition[] {
    const meansUm: (number | null)[] = (this.residualUm = [null, null]);
    const moves = ['x', 'y'].flatMap((axis, index) => {
      const kind = `residual-${axis}`;
      const found = moments(histograms.get(`${kind}/${this.name}`).spec.x, this.take(histograms, kind));
      if (!found || found.entries < WINDOW_TRACKS / 4) return [];
      const now = { meanUm: found.mean, errorUm: found.rms / Math.sqrt(found.entries) };
      meansUm[index] = now.meanUm;
      const first = (this.firstMeans[index] ??= now);
      const movedUm = now.meanUm - first.meanUm;
      const limitUm = Math.max(limits.alignmentDriftUm, DRIFT_SIGMAS * Math.hypot(now.errorUm, first.errorUm));
      return Math.abs(movedUm) > limitUm ? `${Math.round(movedUm)} µm in ${axis}` : [];
    });
    if (moves.length === 0) return [];
    const what = `The residuals of plane ${this.name} have moved by ${moves.join(' and ')}.`;
    const remedy = 'This plane or a neighbour has moved. Note it in the logbook, and align again.';
    return [{ code: 'alignment-drift', severity: 'warning', what, remedy }];
  }
}
