import type { Vector3 } from '../geometry/geometry.js';

/** One frame of a telescope, in global coordinates. */
export interface TelescopeEvent {
  kind: 'telescope';
  hits: { plane: string; column: number; row: number; positionMm: Vector3 }[];
  /** Each track's clusters, in beam order. */
  tracks: { chi2PerNdf: number; clusters: { plane: string; positionMm: Vector3 }[] }[];
}
