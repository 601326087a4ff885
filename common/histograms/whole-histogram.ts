import { sum } from '../statistics/sum.js';
import type { WholeHistogram } from './histogram-view.js';
import type { Axis, HistogramSpec } from './histogram.js';
import {
  bandsOf,
  binWidth,
  clippedMoments,
  columnEntries,
  type PeakMap,
  projectionOf,
  straightened,
} from './map-columns.js';
import { shownSpectrum } from './spectrum.js';

type Stored = { spec: HistogramSpec; bins: Float64Array };
export type FindStored = (id: string) => Promise<Stored | undefined> | Stored | undefined;

const PEAK_RMS = 2;

// Live bins keep filling, and what is worked out from them needs counts that add up.
export const peakMapOf = ({ spec, bins }: Stored): PeakMap => ({ x: spec.x, y: spec.y!, bins: bins.slice() });

function cropped(map: PeakMap): PeakMap {
  const entries = columnEntries(map);
  const [first, end] = [entries.findIndex(Boolean), entries.findLastIndex(Boolean) + 1];
  if (first < 0) return map;
  const edge = (bin: number): number => map.x.min + bin * binWidth(map.x);
  const x: Axis = { ...map.x, bins: end - first, min: edge(first), max: edge(end) };
  const bins = new Float64Array(x.bins * map.y.bins);
  for (let row = 0; row < map.y.bins; row++) {
    bins.set(map.bins.subarray(row * map.x.bins + first, row * map.x.bins + end), row * x.bins);
  }
  return { ...map, x, bins };
}

function profileOf(spec: HistogramSpec, map: PeakMap): WholeHistogram {
  const denominator = columnEntries(map);
  const bins = new Float64Array(map.x.bins);
  for (const { first, end, centre } of bandsOf(map)) {
    for (let column = first; column < end; column++) bins[column] = centre * denominator[column];
  }
  return { spec: { ...spec, x: map.x }, bins, denominator };
}

/** Each bin counts the entries within its upper edge. */
function within(spec: HistogramSpec, map: PeakMap, total: number): WholeHistogram {
  const projection = projectionOf(map);
  const peak = sum(projection) > 0 ? clippedMoments(map.y, projection, PEAK_RMS).mean : 0;
  const middle = Math.round((peak - map.y.min) / binWidth(map.y));
  let entries = 0;
  const bins = Float64Array.from({ length: spec.x.bins }, (_, step) => {
    entries += (projection[middle + step] ?? 0) + (projection[middle - 1 - step] ?? 0);
    return Math.min(entries, total);
  });
  return { spec, bins, denominator: bins.map(() => total) };
}

/** A histogram as users see it: with its denominator, and worked out from the stored ones if it is derived. */
export async function readWhole(find: FindStored, id: string): Promise<WholeHistogram | undefined> {
  const stored = await find(id);
  if (!stored) return undefined;
  const { derivation, ...spec } = stored.spec;
  const { bins } = stored;
  const get = async (other: string): Promise<Stored> => (await find(other))!;
  const denominator = spec.denominatorId ? (await find(spec.denominatorId))?.bins : undefined;
  if (!derivation) return { spec, bins, denominator };
  switch (derivation.kind) {
    case 'spectrum': {
      const shown = shownSpectrum(spec.x, bins.slice(), (await get(derivation.seedsId)).bins.slice());
      return { spec: { ...spec, x: shown.x }, bins: shown.bins };
    }
    case 'cropped': {
      const shown = cropped(peakMapOf(stored));
      return { spec: { ...spec, x: shown.x }, bins: shown.bins };
    }
    case 'sum': {
      const { step, offset, overflowsId } = derivation;
      const overflows = (await get(overflowsId)).bins;
      const sums = bins.map((low, bin) => step * (low + 2 ** 32 * overflows[bin]) + offset * denominator![bin]);
      return { spec, bins: sums, denominator };
    }
    case 'profile':
      return profileOf(spec, cropped(peakMapOf(await get(derivation.mapId))));
    case 'projection': {
      const { mapId, column } = derivation;
      const map = peakMapOf(await get(mapId));
      return { spec, bins: column === undefined ? projectionOf(map) : projectionOf(map, column, column + 1) };
    }
    case 'straightened':
      return { spec, bins: straightened(spec.x, bandsOf(peakMapOf(await get(derivation.mapId)))) };
    case 'within':
      return within(spec, peakMapOf(await get(derivation.mapId)), sum((await get(derivation.totalId)).bins));
  }
}
