import type { Plane, Vector3 } from './geometry.js';

/** A 3 x 3 matrix, row by row. Its columns are a plane's local x, y and normal in global coordinates. */
export type Rotation = readonly number[];

export function aboutAxis(axis: 0 | 1 | 2, angleRad: number): Rotation {
  const [c, s] = [Math.cos(angleRad), Math.sin(angleRad)];
  if (axis === 0) return [1, 0, 0, 0, c, -s, 0, s, c];
  if (axis === 1) return [c, 0, s, 0, 1, 0, -s, 0, c];
  return [c, -s, 0, s, c, 0, 0, 0, 1];
}

/** The product of rotations; the last one acts first. */
export function compose(...rotations: Rotation[]): Rotation {
  return rotations.reduce((left, right) =>
    left.map((_, cell) => {
      const [row, column] = [cell - (cell % 3), cell % 3];
      return left[row] * right[column] + left[row + 1] * right[column + 3] + left[row + 2] * right[column + 6];
    }),
  );
}

export function transpose(r: Rotation): Rotation {
  return [r[0], r[3], r[6], r[1], r[4], r[7], r[2], r[5], r[8]];
}

export function rotate(r: Rotation, [x, y, z]: Vector3): Vector3 {
  return [r[0] * x + r[1] * y + r[2] * z, r[3] * x + r[4] * y + r[5] * z, r[6] * x + r[7] * y + r[8] * z];
}

/** Local-to-global rotation. The modes name the order in which the three angles act. */
export function rotationOf(plane: Pick<Plane, 'orientationRad' | 'orientationMode'>): Rotation {
  const [a, b, c] = plane.orientationRad;
  switch (plane.orientationMode) {
    case 'xyz':
      return compose(aboutAxis(2, c), aboutAxis(1, b), aboutAxis(0, a));
    case 'zyx':
      return compose(aboutAxis(0, c), aboutAxis(1, b), aboutAxis(2, a));
    case 'zxz':
      // Euler angles turn the axes rather than the object, hence the signs.
      return compose(aboutAxis(2, -c), aboutAxis(0, -b), aboutAxis(2, -a));
  }
}

/** The `xyz` angles of a rotation. Of the equivalent triples, the one closest to `nearRad`. */
export function anglesOf(r: Rotation, nearRad: Vector3 = [0, 0, 0]): Vector3 {
  const b = Math.asin(Math.max(-1, Math.min(1, -r[6])));
  const [a, c] = [Math.atan2(r[7], r[8]), Math.atan2(r[3], r[0])];
  const closest = (angles: Vector3): Vector3 =>
    angles.map((angle, axis) => angle - 2 * Math.PI * Math.round((angle - nearRad[axis]) / (2 * Math.PI))) as Vector3;
  const distance = (angles: Vector3): number =>
    angles.reduce((sum, angle, axis) => sum + Math.abs(angle - nearRad[axis]), 0);
  const direct = closest([a, b, c]);
  const turned = closest([a + Math.PI, Math.PI - b, c + Math.PI]);
  return distance(turned) < distance(direct) - 1e-9 ? turned : direct;
}
