import type { PixelBlock } from '../plots/picking.js';
import type { MaskStep } from './pending.js';

const ascending = (a: number, b: number): number => a - b;

export function pixelsIn({ columns: [left, right], rows: [bottom, top] }: PixelBlock, columns: number): number[] {
  const width = right - left + 1;
  return Array.from(
    { length: width * (top - bottom + 1) },
    (_, index) => (bottom + Math.floor(index / width)) * columns + left + (index % width),
  );
}

/** What the steps, taken in order, do to a mask. */
export function outcomeOf(mask: readonly number[], steps: readonly MaskStep[]): { add: number[]; remove: number[] } {
  const [before, after] = [new Set(mask), new Set(mask)];
  for (const { pixels, isMasked } of steps) {
    for (const pixel of pixels) {
      if (isMasked) after.add(pixel);
      else after.delete(pixel);
    }
  }
  return {
    add: [...after].filter((pixel) => !before.has(pixel)).sort(ascending),
    remove: mask.filter((pixel) => !after.has(pixel)),
  };
}
