import { isAtSameZ, type Plane } from '../../../../common/geometry/geometry.js';
import type { HeldConstant } from '../../../../common/planes/alignment.js';
import { withError } from '../../../../common/planes/alignment-text.js';
import type { PlaneResponse } from './plane-response.js';
import { CONSTANT, constantsOf, fitRigidly, type RigidFit, withConstants } from './rigid-fit.js';
import { fitTilt, type TiltFit, TILTS } from './tilt-fit.js';
import { degrees, hasWrongPitch, tiltNotes } from './tilt-notes.js';
import { DEGREE_RAD, tiltOf } from './tilt.js';

/** A fitted value replaces the stated one if it is as precise as a good survey, or if it rules the stated one out. */
const SURVEY = { zMm: 0.3, tiltRad: 0.15 * DEGREE_RAD, sigmas: 3 };

export interface Placement extends RigidFit {
  held: HeldConstant[];
  notes: string[];
  /** No placement can fit its hits. */
  isMisfit: boolean;
}

/** Fits what the matches determine of a DUT, and holds the rest as stated. `others` are all other planes. */
export function placeDut(response: PlaneResponse, stated: Plane, others: Plane[]): Placement {
  const fit = fitTilt(response, stated);
  const [constants, given] = [fit.plane, stated].map(constantsOf);
  const free: number[] = [CONSTANT.x, CONSTANT.y, CONSTANT.turn];
  const held: HeldConstant[] = [];
  const notes = tiltNotes(fit, stated, response.projection);
  const hold = (constant: number, what: string, why: string): void => {
    constants[constant] = given[constant];
    held.push({ what, why });
  };
  const isDetermined = (constant: number, precision: number): boolean =>
    fit.errors[constant]! < Math.max(precision, Math.abs(constants[constant] - given[constant]) / SURVEY.sigmas);
  const measured = (constant: number, unit = 1): string =>
    withError(constants[constant] / unit, fit.errors[constant]! / unit);

  if (fit.finding === 'tilt') {
    TILTS.forEach((tilt, axis) => {
      if (isDetermined(tilt, SURVEY.tiltRad)) free.push(tilt);
      else
        hold(tilt, `tilt about ${'xy'[axis]}`, `the tracks give only (${measured(tilt, DEGREE_RAD)})°, which agrees`);
    });
  } else held.push({ what: 'tilt', why: whyUntilted(fit, stated) });

  const obstacle = others.find((other) => isInTheWay(other, stated, fit.plane));
  const isMisfit = hasWrongPitch(fit, stated, response.projection);
  if (!response.isDivergent) hold(CONSTANT.z, 'z', 'the beam diverges too little to show it');
  else if (isMisfit) hold(CONSTANT.z, 'z', 'its pitch is in doubt');
  else if (!isDetermined(CONSTANT.z, SURVEY.zMm)) {
    hold(CONSTANT.z, 'z', `the tracks give only ${measured(CONSTANT.z)} mm, which agrees`);
  } else if (obstacle) {
    const found = `${measured(CONSTANT.z)} mm`;
    if (isDetermined(CONSTANT.z, 0)) {
      notes.push(`The tracks put "${stated.name}" at z = ${found}. Correct the geometry, and align again.`);
    }
    hold(CONSTANT.z, 'z', `it keeps its place next to "${obstacle.name}"; the tracks give ${found}`);
  } else free.push(CONSTANT.z);

  return { ...fitRigidly(response, withConstants(stated, constants), free), held, notes, isMisfit };
}

function whyUntilted({ finding, limitRad }: TiltFit, stated: Plane): string {
  if (finding === 'pitch') return 'the scale of its hits is not that of a tilt';
  const limit = `the tracks show none, and allow up to ${degrees(limitRad)}`;
  return finding === 'none' ? `${limit}, so 0° replaces the stated ${degrees(tiltOf(stated))}` : limit;
}

/** The planes keep their order along the beam. Another DUT may come half the way. */
function isInTheWay(other: Plane, stated: Plane, found: Plane): boolean {
  const [otherMm, foundMm] = [other, found].map(({ positionMm }) => positionMm[2] - stated.positionMm[2]);
  return isAtSameZ(other, stated) || foundMm / otherMm > (other.isDut ? 0.49 : 0.99);
}
