import type { Chip } from '../../../../common/setup/chip.js';
import type { AlarmCondition } from '../../../../common/devices/devices.js';
import { counted } from '../../../../common/text/format.js';
import type { HistogramSet } from '../../../../common/histograms/histogram.js';
import type { PlaneSetup } from '../../../../common/setup/setup.js';
import { findHotPixels } from '../../hot-pixels.js';
import { HistogramGains } from './histogram-gains.js';

const MASK_FAILURE_HITS = 10;
const NAMED_PIXELS = 3;
/** An alarm holds until the rate is this far down, or a pixel at the limit would raise it again and again. */
const CLEARING_SHARE = 0.7;

/** With negative pulses a lower voltage is the higher threshold, so "raise it" would mislead. */
function lessNoise(plane: string, { isExternal, thresholdPolarity }: Chip): string {
  if (isExternal) return 'make the plane less sensitive in the program that sets its threshold';
  const direction = thresholdPolarity === 'negative' ? 'lower' : 'higher';
  return `set ${plane}.threshold to a ${direction} voltage, further from the baseline`;
}

/** Looks in one plane's hit maps for pixels that should not fire. */
export class PixelWatch {
  alarmConditions: AlarmCondition[] = [];
  private readonly name: string;
  private readonly gains = new HistogramGains();

  constructor(
    private readonly plane: PlaneSetup,
    private readonly chip: Chip,
  ) {
    this.name = plane.geometry.name;
  }

  /** Leaves out what has been counted so far. */
  skip(histograms: HistogramSet): void {
    for (const kind of ['hit-map', 'masked-hit-map']) this.gains.take(histograms, `${kind}/${this.name}`);
  }

  /** Judges what has been counted in the `durationS` since the last call of either method. */
  check(histograms: HistogramSet, limitHz: number, durationS: number): void {
    const found = [...this.noisyPixels(histograms, limitHz, durationS), ...this.failedMask(histograms)];
    this.alarmConditions = found.map((condition) => ({ ...condition, subject: this.name }));
  }

  private noisyPixels(histograms: HistogramSet, limitHz: number, durationS: number): AlarmCondition[] {
    const { spec, bins: hits } = this.gains.take(histograms, `hit-map/${this.name}`);
    const { x, y = x } = spec;
    const isAlarmed = this.alarmConditions.some(({ code }) => code === 'noisy-pixels');
    const mostHits = (isAlarmed ? CLEARING_SHARE : 1) * limitHz * durationS;
    const noisy = findHotPixels({ columns: x.bins, rows: y.bins }, hits)
      .filter((bin) => hits[bin] > mostHits)
      .sort((a, b) => hits[b] - hits[a]);
    if (noisy.length === 0) return [];
    const worst = noisy.slice(0, NAMED_PIXELS).map((bin) => {
      const column = ((bin % x.bins) * (x.max - x.min)) / x.bins;
      const row = (Math.floor(bin / x.bins) * (y.max - y.min)) / y.bins;
      return `(${column}, ${row}) at ${Math.round(hits[bin] / durationS)} Hz`;
    });
    const what = `Plane ${this.name} has ${counted(noisy.length, 'noisy pixel')}: ${worst.join(', ')}.`;
    const remedy = `Mask them, or ${lessNoise(this.name, this.chip)}.`;
    return [{ code: 'noisy-pixels', severity: 'warning', what, remedy }];
  }

  private failedMask(histograms: HistogramSet): AlarmCondition[] {
    const { chipMask, geometry } = this.plane;
    if (chipMask.length === 0) return [];
    const { spec, bins: hits } = this.gains.take(histograms, `masked-hit-map/${this.name}`);
    const { x, y = x } = spec;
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
}
