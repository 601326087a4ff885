import type { Geometry, Plane } from '../../../../common/geometry/geometry.js';
import type { AlignmentIteration, PlaneAlignment } from '../../../../common/planes/alignment.js';
import type { TelescopeModel } from '../model.js';
import { MOVE, type Move } from './moves.js';
import type { TrackVisitor } from './sample.js';

/** The first iterations allow for what the coarse step has left, and need few tracks. */
export const ALLOWANCES_UM = [100, 25];
export const ROUGH_TRACKS = 10_000;
export const MAX_ITERATIONS = 20;

/** What the stages of an alignment share. */
export interface Attempt {
  geometry: Geometry;
  /** The slope cut, once it has closed in on the beam. */
  maxSlopeMrad: number | undefined;
  /** Of the present geometry. */
  model(misalignmentUm: number, maxSlopeMrad?: number, fit?: 'broken-lines'): TelescopeModel;
  setPlanes(model: TelescopeModel, byLayer: Plane[]): void;
  /** Visits the sample's tracks until they are enough, and fails if there are too few. */
  visitTracks(model: TelescopeModel, isEnough: (tracks: number) => boolean, visit: TrackVisitor): void;
}

/** What a stage has found. */
export interface StageResult {
  /** By layer. */
  planes: Map<number, PlaneAlignment>;
  notes: string[];
}

export function inGeometryOrder<Item>(model: TelescopeModel, byLayer: Item[]): Item[] {
  const items = new Array<Item>(byLayer.length);
  model.layers.forEach(({ planeIndex }, layer) => (items[planeIndex] = byLayer[layer]));
  return items;
}

export function iterationOf(
  step: AlignmentIteration['step'],
  model: TelescopeModel,
  { moves, tracks, chi2PerNdf }: { moves: Move[]; tracks: number; chi2PerNdf: number | null },
): AlignmentIteration {
  const shifts = inGeometryOrder(model, moves).map((move) => ({
    xUm: 1000 * move[MOVE.x],
    yUm: 1000 * move[MOVE.y],
    rotationMrad: 1000 * move[MOVE.aboutZ],
  }));
  return { step, tracks, chi2PerNdf, shifts };
}
