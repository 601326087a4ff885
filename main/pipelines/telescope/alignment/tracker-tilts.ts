import type { Plane } from '../../../../common/geometry/geometry.js';
import { layerList } from '../layers.js';
import type { TelescopeModel } from '../model.js';
import { PlaneResponse } from './plane-response.js';
import { fitTilt, type TiltFit } from './tilt-fit.js';
import { degrees, tiltNotes } from './tilt-notes.js';
import { isPlainlyTilted, tiltOf } from './tilt.js';
import { trackErrorsAt } from './track-errors.js';
import type { TrackerMatches } from './tracker-matches.js';

/** A tilt acts as a change of scale, and tracks show neither a common scale nor one that grows along z. */
const HELD_SCALES = 2;
const MIN_MATCHES = 300;
/** One plane's stretch shows in the residuals of all. Its own χ² gains the most, and must gain this much. */
const GAIN = { least: 36, shareOfWorst: 0.5, rivalShare: 0.9 };

const roomForTilts = ({ mainSearch }: TelescopeModel): number => layerList(mainSearch.layerSet).length - HELD_SCALES;

/** The tracking layers whose tilts the global fit starts with. If all are tilted, the furthest keeps its tilt. */
export function plainlyTilted(model: TelescopeModel, fixedLayer: number): number[] {
  const { layers, mainSearch } = model;
  const tilted = layerList(mainSearch.layerSet).filter(
    (layer) => layer !== fixedLayer && isPlainlyTilted(layers[layer].plane),
  );
  return (fixedLayer < layers.length / 2 ? tilted : tilted.reverse()).slice(0, roomForTilts(model));
}

export interface TrackerTilt {
  /** Absent if no layer calls for another tilt. */
  change?: { layer: number; plane: Plane } & Pick<TiltFit, 'finding' | 'sign'>;
  /** On a stretch that remains. */
  notes: string[];
}

/**
 * The one tracking layer whose tilt best explains what is left in the residuals. Those that are `free` have their tilt
 * fitted already, though perhaps with the wrong sign, and those that are `done` have been changed before.
 */
export function findTrackerTilt(
  model: TelescopeModel,
  { byLayer, chi2PerNdf }: TrackerMatches,
  { fixedLayer, free, done }: { fixedLayer: number; free: number[]; done: number[] },
): TrackerTilt {
  const hasRoom = free.length < roomForTilts(model);
  const fits = [...byLayer].flatMap(([layer, matches]) => {
    if (done.includes(layer) || !(hasRoom || free.includes(layer)) || matches.length < MIN_MATCHES) return [];
    const stated = model.layers[layer].plane;
    const response = new PlaneResponse(stated, matches, trackErrorsAt(model, layer, chi2PerNdf));
    if (response.chi2(stated) < GAIN.least) return [];
    const fit = fitTilt(response, stated, true);
    const [before, after] = [fit.asStated, fit].map(({ plane }) => response.statisticalChi2(plane));
    return { layer, stated, fit, before, gain: before - after, projection: response.projection };
  });
  const worst = fits.toSorted((a, b) => b.before - a.before).at(0);
  if (!worst) return { notes: [] };
  const [{ layer, stated, fit, gain }, ...rest] = fits.toSorted((a, b) => b.gain - a.gain);
  if (fit.asStated.chi2 - fit.chi2 < GAIN.least || gain < GAIN.shareOfWorst * worst.before) {
    return { notes: worst.gain === 0 ? tiltNotes(worst.fit, worst.stated, worst.projection) : [] };
  }
  const tilt = degrees(tiltOf(fit.plane));
  const rival = rest.find((other) => other.gain > GAIN.rivalShare * gain);
  if (rival) {
    const either = `Either "${stated.name}" is tilted by ${tilt} or "${rival.stated.name}" by ${degrees(tiltOf(rival.fit.plane))}`;
    return { notes: [`${either}, and the tracks cannot tell which. State the tilt in the geometry.`] };
  }
  if (layer === fixedLayer) {
    const remedy = 'State that in the geometry, or make another plane the reference.';
    return { notes: [`"${stated.name}" is held fixed, but seems to be tilted by ${tilt}. ${remedy}`] };
  }
  const [xMm, yMm] = fit.plane.positionMm;
  const plane: Plane = { ...fit.plane, positionMm: [xMm, yMm, stated.positionMm[2]] };
  return { change: { layer, plane, finding: fit.finding, sign: fit.sign }, notes: [] };
}
