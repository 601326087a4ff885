import type { Plane } from '../../../../common/geometry/geometry.js';
import { formatPercent } from '../../../../common/text/format.js';
import type { TiltFit } from './tilt-fit.js';
import { DEGREE_RAD, type Projection, projectionOf, tiltOf } from './tilt.js';

/** A tilt that is further than this from the stated one is no inexact mounting, and may be a wrong pitch. */
const SURPRISE_RAD = 3 * DEGREE_RAD;
/** A smaller error of scale is as likely the telescope's as the plane's, and harms no residual. */
const MIN_SCALE_ERROR = 1e-3;

export const degrees = (angleRad: number): string => `${(angleRad / DEGREE_RAD).toFixed(1)}°`;

/** The pitch with which a plane would have this projection, over its stated one. */
function scalesFor(plane: Plane, projection: Projection): number[] {
  const own = projectionOf(plane);
  return [0, 1].map(
    (axis) => Math.hypot(projection[axis], projection[axis + 2]) / Math.hypot(own[axis], own[axis + 2]),
  );
}

function pitchFor(plane: Plane, projection: Projection): string {
  const pitchesUm = scalesFor(plane, projection).map((scale, axis) => 1000 * scale * plane.pitchMm[axis]);
  return `${pitchesUm.map((pitchUm) => pitchUm.toFixed(2)).join(' × ')} µm`;
}

/** Whether a plane's hits, which show this projection, have a scale that is plainly wrong and no tilt's. */
export function hasWrongPitch({ finding }: TiltFit, stated: Plane, projection: Projection): boolean {
  return finding === 'pitch' && scalesFor(stated, projection).some((scale) => Math.abs(scale - 1) > MIN_SCALE_ERROR);
}

/** Of a tilt that is far from the stated one, and of a sign that had to be assumed. */
export function foundTiltNotes(found: Plane, stated: Plane, sign: TiltFit['sign']): string[] {
  const [foundRad, statedRad] = [found, stated].map(tiltOf);
  const name = `"${stated.name}"`;
  const notes: string[] = [];
  if (Math.abs(foundRad - statedRad) > SURPRISE_RAD) {
    const doubt = ` A pitch of ${pitchFor(stated, projectionOf(found))} at the stated tilt would look the same.`;
    const surprise = `${name} is tilted by ${degrees(foundRad)}, and the geometry gave ${degrees(statedRad)}.`;
    notes.push(sign === 'measured' || foundRad < SURPRISE_RAD ? surprise : surprise + doubt);
  }
  if (sign && sign !== 'measured') {
    const choice = sign === 'stated' ? 'the stated sign is kept' : 'it is taken as positive';
    notes.push(`The beam diverges too little to show the sign of the tilt of ${name}, so ${choice}.`);
  }
  return notes;
}

/** What a user should know of a plane's tilt. `projection` is the one that its hits show. */
export function tiltNotes(fit: TiltFit, stated: Plane, projection: Projection): string[] {
  const { sign, across, plane } = fit;
  const name = `"${stated.name}"`;
  const advice = 'Check its pitch, and the pitches and tilts of the tracking planes.';
  if (hasWrongPitch(fit, stated, projection)) {
    return [`The hits of ${name} fit a pitch of ${pitchFor(stated, projection)}, and no tilt explains that. ${advice}`];
  }
  const notes = foundTiltNotes(plane, stated, sign);
  if (Math.abs(across) > MIN_SCALE_ERROR) {
    notes.push(
      `In one direction the scale of ${name} is off by ${formatPercent(Math.abs(across))}, and no tilt explains that. ${advice}`,
    );
  }
  return notes;
}
