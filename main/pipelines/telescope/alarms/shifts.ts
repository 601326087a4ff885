import type { Shift } from '../alignment/moved-plane.js';
import { type Peak, pooled } from './peaks.js';
import type { PlaneSample } from './track-window.js';

const MIN_ENTRIES = 20;
/** A residual that has lost more of its entries than this shows only tails and chance. */
const MAX_LOST_SHARE = 0.9;
/** From this loss on, the correlations are asked too. They are coarser, and also follow the beam's direction. */
const TELLING_LOST_SHARE = 0.3;
/** However many pairs it has, a correlation is trusted to this share of its width. */
const CORRELATION_PRECISION = 0.08;

/** One of a plane's peaks in one window, with the number of tracks that could have filled it. */
export interface Place extends Peak, Pick<Shift, 'kind' | 'plane' | 'axis'> {
  tracks: number;
}

export const isSamePeak = (a: Place, b: Place): boolean =>
  a.kind === b.kind && a.plane === b.plane && a.axis === b.axis;

/** A plane that is not at work has no sample. */
export function placesOf(samples: (PlaneSample | undefined)[]): Place[] {
  const tracks = Math.max(...samples.map((sample) => sample?.probes ?? 0));
  return samples.flatMap((sample, plane) => [
    ...(sample?.residuals ?? []).map((peak, axis): Place => ({ ...peak, kind: 'residual', plane, axis, tracks })),
    ...(sample?.correlations ?? []).map((peak, axis): Place => ({ ...peak, kind: 'correlation', plane, axis, tracks })),
  ]);
}

/** How far the peaks have moved between two sets of windows. */
export function shiftsBetween(before: Place[], after: Place[]): Shift[] {
  const peaks = after.filter((place, index) => after.findIndex((other) => isSamePeak(place, other)) === index);
  const compared = peaks.flatMap((place) => {
    const [was, is] = [before, after].map((places) => {
      const own = places.filter((other) => isSamePeak(place, other));
      return { ...pooled(own), tracks: own.reduce((sum, { tracks }) => sum + tracks, 0) };
    });
    if (was.entries < MIN_ENTRIES) return [];
    const expected = (was.entries * is.tracks) / was.tracks;
    const chanceShare = 2 * Math.sqrt(1 / expected + 1 / was.entries);
    return { place, was, is, lostShare: 1 - is.entries / expected, chanceShare };
  });
  const areTracksLost = compared.some(
    ({ place, lostShare, chanceShare }) => place.kind === 'residual' && lostShare - chanceShare > TELLING_LOST_SHARE,
  );
  return compared.flatMap(({ place: { kind, plane, axis }, was, is, lostShare, chanceShare }): Shift | [] => {
    if (is.entries < MIN_ENTRIES || (kind === 'residual' ? lostShare > MAX_LOST_SHARE : !areTracksLost)) return [];
    const widthUm = Math.max(was.widthUm, is.widthUm);
    const floor = kind === 'correlation' ? CORRELATION_PRECISION : 0;
    const errorUm = widthUm * Math.sqrt(1 / was.entries + 1 / is.entries + floor ** 2);
    // Cuts that take a share p of a distribution move its mean by at most √(p / (1 − p)) widths. That counts as 3 σ.
    const cut = kind === 'residual' ? Math.max(0, lostShare - chanceShare) : 0;
    const biasUm = (widthUm * Math.sqrt(cut / (1 - cut))) / 3;
    return { kind, plane, axis, shiftUm: is.meanUm - was.meanUm, errorUm, biasUm };
  });
}
