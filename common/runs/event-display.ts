import type { Vector3 } from '../geometry/geometry.js';

/** One frame of a telescope, in global coordinates. */
export interface TelescopeEvent {
  kind: 'telescope';
  hits: { plane: string; column: number; row: number; positionMm: Vector3 }[];
  /** Each track's clusters, in beam order. */
  tracks: { chi2PerNdf: number; clusters: { plane: string; positionMm: Vector3 }[] }[];
}

/** A recent event, for displays. `kind` is its pipeline's, which declares the rest. Plain JSON. */
export interface DisplayedEvent {
  kind: string;
}

/** How many events a run or an analysis keeps for its display. */
export const MAX_SAMPLE_EVENTS = 8;
