import type { Plane } from '../../../../common/geometry/geometry.js';
import { aboutAxis, compose, type Rotation, rotationOf } from '../../../../common/geometry/rotation.js';
import { findPeak, type Peak } from './correlation-peak.js';
import { oriented } from './moves.js';
import type { Pairs } from './pairs.js';
import { withTiltTimes } from './tilt.js';

/** Another mounting must correlate this much better than the stated one to replace it. */
const STATED_MOUNTING_BONUS = 1.1;
/** Tilts of 26° to 73°, in even steps of the scale that they give. */
const TILT_COSINES = [0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3];
const TILTS = [
  aboutAxis(0, 0),
  ...([0, 1] as const).flatMap((axis) => TILT_COSINES.map((cosine) => aboutAxis(axis, Math.acos(cosine)))),
];

const quarterTurns = (turns: number): Rotation => aboutAxis(2, (turns * Math.PI) / 2);

/** The eight ways to put a rectangle back into its own plane, the stated one first. */
const MOUNTINGS: { description: string; change: Rotation }[] = [
  { description: 'as stated', change: quarterTurns(0) },
  { description: 'turned by 90°', change: quarterTurns(1) },
  { description: 'turned by 180°', change: quarterTurns(2) },
  { description: 'turned by −90°', change: quarterTurns(-1) },
  { description: 'mirrored in x', change: aboutAxis(1, Math.PI) },
  { description: 'mirrored in y', change: aboutAxis(0, Math.PI) },
  { description: 'mirrored, with x and y exchanged', change: compose(quarterTurns(1), aboutAxis(0, Math.PI)) },
  { description: 'mirrored, with x and −y exchanged', change: compose(quarterTurns(-1), aboutAxis(0, Math.PI)) },
];

export interface Mounting {
  description: string;
  /** With the stated tilt. It is the plane itself if that is mounted as stated. */
  mounted: Plane;
  /** With the tilt at which the peak was found. */
  tried: Plane;
  peak: Peak;
}

/** The mounting that correlates best: at the stated tilt, or with `isAnyTilt` at any about x or y. */
export function bestMounting(plane: Plane, inTime: Pairs, chance: Pairs, isAnyTilt = false): Mounting {
  return MOUNTINGS.flatMap(({ description, change }, index) => {
    const mounted = index === 0 ? plane : oriented(plane, compose(rotationOf(plane), change));
    const facing = rotationOf(withTiltTimes(mounted, 0));
    return (isAnyTilt ? TILTS.map((tilt) => oriented(mounted, compose(tilt, facing))) : [mounted]).map((tried) => {
      for (const pairs of [inTime, chance]) pairs.place(tried);
      const peak = findPeak(inTime, chance);
      return { description, mounted, tried, peak, rank: peak.significance * (index === 0 ? STATED_MOUNTING_BONUS : 1) };
    });
  }).sort((a, b) => b.rank - a.rank)[0];
}
