import type { Chip } from '../../../common/setup/chip.js';
import { PIXEL_MASK_BIT } from '../../formats/mupix/registers.js';
import type { Random } from '../random.js';
import type { FrontEnd } from './front-end.js';

/** How often noise crosses the baseline upwards, in Rice's formula. */
const BASELINE_CROSSINGS_HZ = 5e6;
const NOISE_SPREAD = 0.04;

export interface HotPixel {
  column: number;
  row: number;
  rateHz: number;
  ignoresMask: boolean;
}

/** Each pixel's threshold and noise, by row * columns + column. */
export class PixelMatrix {
  readonly thresholdV: Float32Array;
  readonly noiseV: Float32Array;
  /** Whether a pulse over the threshold makes a hit. */
  readonly isLive: Uint8Array;
  /** With dead time. */
  readonly noiseRateHz: Float32Array;
  totalNoiseHz = 0;
  /** Running sum of the rates without dead time. */
  private readonly cumulativeHz: Float64Array;
  private readonly offsetV: Float32Array;
  private readonly noiseScale: Float32Array;

  constructor(
    private readonly chip: Chip,
    random: Random,
  ) {
    const length = chip.columns * chip.rows;
    const dispersionV = (chip.response.dispersionElectrons * chip.response.gainV) / 1000;
    this.offsetV = new Float32Array(length).map(() => dispersionV * random.gaussian());
    this.noiseScale = new Float32Array(length).map(() => 1 + NOISE_SPREAD * random.gaussian());
    this.thresholdV = new Float32Array(length);
    this.noiseV = new Float32Array(length);
    this.isLive = new Uint8Array(length);
    this.noiseRateHz = new Float32Array(length);
    this.cumulativeHz = new Float64Array(length);
  }

  /** Of all pixels, dead or not. */
  get crossingsHz(): number {
    return this.cumulativeHz[this.cumulativeHz.length - 1];
  }

  tune(frontEnd: FrontEnd, pixelBytes: Uint8Array, hotPixels: readonly HotPixel[]): void {
    const { chip, cumulativeHz } = this;
    const trimMask = 2 ** chip.trimBits - 1;
    const isEnabled = (pixel: number): boolean => frontEnd.isOn && (pixelBytes[pixel] & PIXEL_MASK_BIT) === 0;
    for (let pixel = 0; pixel < cumulativeHz.length; pixel++) {
      const thresholdV =
        frontEnd.thresholdV + this.offsetV[pixel] + frontEnd.trimStepV * (pixelBytes[pixel] & trimMask);
      const noiseV = frontEnd.noiseV * this.noiseScale[pixel];
      this.thresholdV[pixel] = thresholdV;
      this.noiseV[pixel] = noiseV;
      // Beyond the baseline a comparator is on already, and a pulse makes no edge.
      this.isLive[pixel] = Number(isEnabled(pixel) && thresholdV > 0);
      const sigmas = thresholdV / noiseV;
      cumulativeHz[pixel] = isEnabled(pixel) ? BASELINE_CROSSINGS_HZ * Math.exp(-0.5 * sigmas * sigmas) : 0;
    }
    for (const { column, row, rateHz, ignoresMask } of hotPixels) {
      const pixel = row * chip.columns + column;
      if (isEnabled(pixel) || (frontEnd.isOn && ignoresMask)) cumulativeHz[pixel] += rateHz;
    }
    this.accumulate();
  }

  /** Picks a pixel in proportion to its rate. */
  drawNoisyPixel(random: Random): number {
    const { cumulativeHz } = this;
    const drawnHz = random.uniform() * this.crossingsHz;
    let low = 0;
    for (let high = cumulativeHz.length - 1; low < high;) {
      const middle = (low + high) >> 1;
      if (cumulativeHz[middle] < drawnHz) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  private accumulate(): void {
    const { cumulativeHz } = this;
    const deadTimeS = this.chip.response.deadTimeNs / 1e9;
    let [sumHz, totalHz] = [0, 0];
    for (let pixel = 0; pixel < cumulativeHz.length; pixel++) {
      const rateHz = cumulativeHz[pixel];
      totalHz += this.noiseRateHz[pixel] = rateHz / (1 + rateHz * deadTimeS);
      cumulativeHz[pixel] = sumHz += rateHz;
    }
    this.totalNoiseHz = totalHz;
  }
}
