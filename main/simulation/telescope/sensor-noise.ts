import type { Plane } from '../../../common/geometry/geometry.js';
import type { Random } from '../random.js';
import type { SensorResponse } from './sensor-response.js';

/** Takes one noise hit; the pixel is row * columns + column. */
export type NoiseSink = (pixel: number, time: number) => void;

/** Sorted, distinct pixel indices. */
export function drawHotPixels(plane: Plane, count: number, random: Random): number[] {
  const pixelCount = plane.columns * plane.rows;
  const pixels = new Set<number>();
  while (pixels.size < Math.min(count, pixelCount)) pixels.add(random.integer(pixelCount));
  return [...pixels].sort((a, b) => a - b);
}

/** The hits of one plane that no particle causes. */
export class SensorNoise {
  private readonly pixelCount: number;
  private readonly totalRateHz: number;
  private nextNs: number;

  constructor(
    plane: Plane,
    private readonly response: SensorResponse,
    private readonly hotPixels: readonly number[],
    private readonly random: Random,
    private readonly sink: NoiseSink,
  ) {
    this.pixelCount = plane.columns * plane.rows;
    this.totalRateHz = response.noiseRateHz + hotPixels.length * response.hotPixelRateHz;
    this.nextNs = this.drawGapNs();
  }

  fireInEvent(event: number): void {
    const { random, response } = this;
    for (let left = random.poisson(response.noisePerEvent); left > 0; left--) {
      this.sink(random.integer(this.pixelCount), event);
    }
    for (const pixel of this.hotPixels) {
      if (random.uniform() < response.hotPixelPerEvent) this.sink(pixel, event);
    }
  }

  /** Continues from the previous call, or from time 0. */
  fireUntil(timeNs: number): void {
    const { random, hotPixels } = this;
    for (; this.nextNs < timeNs; this.nextNs += this.drawGapNs()) {
      const isHot = random.uniform() * this.totalRateHz > this.response.noiseRateHz;
      this.sink(isHot ? hotPixels[random.integer(hotPixels.length)] : random.integer(this.pixelCount), this.nextNs);
    }
  }

  private drawGapNs(): number {
    return (this.random.exponential() * 1e9) / this.totalRateHz;
  }
}
