import { formsTracks, MIN_TRACK_PLANES } from '../../../common/geometry/geometry.js';
import { countLayers, type Layer, layerList } from './layers.js';

/** One search for tracks in a frame: with all tracking layers, or with one left out so that it can be probed. */
export interface Search {
  layerSet: number;
  /** Layers of the set that a track may lack. */
  maxMissing: number;
}

/** Search l probes layer l. The last search finds the tracks proper. */
export function searchesOf(layers: Layer[], maxMissingPlanes: number): Search[] {
  const notDuts = layers.reduce((set, { plane }, layer) => (plane.isDut ? set : set | (1 << layer)), 0);
  const tracking = formsTracks(layers.map(({ plane }) => plane)) ? notDuts : 0;
  return [...layers.map((_, layer) => tracking & ~(1 << layer)), tracking].map((layerSet) => ({
    layerSet,
    maxMissing: Math.max(0, Math.min(maxMissingPlanes, countLayers(layerSet) - MIN_TRACK_PLANES)),
  }));
}

/** Every set of layers that a finder can hold: two outer seeds, then the inner layers in order, some of them missing. */
export function reachableLayerSets(searches: Search[]): number[] {
  const sets = new Set<number>();
  const extend = (set: number, inner: number[], maxMissing: number): void => {
    sets.add(set);
    if (inner.length === 0) return;
    extend(set | (1 << inner[0]), inner.slice(1), maxMissing);
    if (maxMissing > 0) extend(set, inner.slice(1), maxMissing - 1);
  };
  for (const { layerSet, maxMissing } of searches) {
    if (layerSet === 0) continue;
    const layers = layerList(layerSet);
    for (let before = 0; before <= maxMissing; before++) {
      for (let after = 0; before + after <= maxMissing; after++) {
        const last = layers.length - 1 - after;
        extend(
          (1 << layers[before]) | (1 << layers[last]),
          layers.slice(before + 1, last),
          maxMissing - before - after,
        );
      }
    }
  }
  return [...sets];
}
