import type { Plane } from '../../../../common/geometry/geometry.js';
import { type Axis, binCentre, type HistogramSpec } from '../../../../common/histograms/histogram.js';
import { rotationOf } from '../../../../common/geometry/rotation.js';
import { moments } from '../../../../common/histograms/moments.js';

/** A correlation with fewer pairs in its peak may be chance. */
const MIN_PEAK_PAIRS = 50;

/** Where a distribution stands, and how wide it is. */
export interface Peak {
  entries: number;
  meanUm: number;
  widthUm: number;
}

const NO_PEAK: Peak = { entries: 0, meanUm: 0, widthUm: 0 };

type Filled = { spec: HistogramSpec; bins: Float64Array };

export function pooled(peaks: Peak[]): Peak {
  const total = (of: (peak: Peak) => number): number => peaks.reduce((sum, peak) => sum + peak.entries * of(peak), 0);
  const entries = total(() => 1);
  if (entries === 0) return NO_PEAK;
  const meanUm = total((peak) => peak.meanUm) / entries;
  return {
    entries,
    meanUm,
    widthUm: Math.sqrt(total((peak) => peak.widthUm ** 2 + (peak.meanUm - meanUm) ** 2) / entries),
  };
}

/** Its width is the RMS. */
export function residualPeak({ spec, bins }: Filled): Peak {
  const found = moments(spec.x, bins);
  return found ? { entries: found.entries, meanUm: found.mean, widthUm: found.rms } : NO_PEAK;
}

/** The plane's own axis that lies nearest to a global one, and how far one of its pixels reaches along that. */
function axisAlong(plane: Plane, globalAxis: number): { name: string; pixelUm: number; pixels: number } {
  const cosines = rotationOf(plane).slice(3 * globalAxis, 3 * globalAxis + 2);
  const axis = Number(Math.abs(cosines[1]) > Math.abs(cosines[0]));
  return {
    name: 'xy'[axis],
    pixelUm: 1000 * cosines[axis] * plane.pitchMm[axis],
    pixels: [plane.columns, plane.rows][axis],
  };
}

/**
 * How far a plane's clusters lie from those of the reference along a global axis, each from its own sensor's centre.
 * It needs no tracks. Its width is the full one at half the height.
 */
export function correlationPeak(
  take: (id: string) => Filled,
  plane: Plane,
  reference: Plane,
  globalAxis: number,
): Peak {
  const [own, other] = [plane, reference].map((it) => axisAlong(it, globalAxis));
  const { spec, bins } = take(`correlation-${own.name}${other.name}/${plane.name}`);
  const placesUm = (axis: Axis, { pixelUm, pixels }: typeof own): number[] =>
    Array.from({ length: axis.bins }, (_, bin) => (binCentre(axis, bin) - (pixels - 1) / 2) * pixelUm);
  const [ownUm, otherUm] = [placesUm(spec.y ?? spec.x, own), placesUm(spec.x, other)];
  const binUm = Math.max(...[ownUm, otherUm].map(([first, second = first + 1]) => Math.abs(second - first)));
  const middle = ownUm.length + otherUm.length;
  const pairs = new Float64Array(2 * middle + 2);
  bins.forEach((count, bin) => {
    if (count === 0) return;
    const at = middle + (ownUm[Math.floor(bin / otherUm.length)] - otherUm[bin % otherUm.length]) / binUm;
    // Shared between two bins, or unequal pitches would make a comb.
    pairs[Math.floor(at)] += count * (1 - (at % 1));
    pairs[Math.floor(at) + 1] += count * (at % 1);
  });

  const top = pairs.indexOf(Math.max(...pairs));
  let [first, last] = [top, top];
  while (pairs[first - 1] > pairs[top] / 2) first--;
  while (pairs[last + 1] > pairs[top] / 2) last++;
  const width = last - first + 1;
  [first, last] = [Math.max(0, first - Math.ceil(width / 2)), Math.min(pairs.length - 1, last + Math.ceil(width / 2))];
  const core = { title: '', bins: last - first + 1, min: first - middle - 0.5, max: last - middle + 0.5 };
  const found = moments(core, pairs.subarray(first));
  if (!found || found.entries < MIN_PEAK_PAIRS) return NO_PEAK;
  return { entries: found.entries, meanUm: found.mean * binUm, widthUm: width * binUm };
}
