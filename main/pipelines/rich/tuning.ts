import { MAX_RINGS, type RichSettings } from '../../../common/rich/rich.js';

/** One more than is reported, so that an event with too many rings is known as such. */
export const MAX_CANDIDATES = MAX_RINGS + 1;

/**
 * The likelihood finder's constants, for both back ends. Densities are in units of a ring's peak, and gains in units
 * of log-likelihood. They were chosen on generator seeds that no check uses.
 */
export const TUNING = {
  /** Two noise hits on a flange, against a ring of twelve. */
  noiseDensity: 0.01,
  /** Below this density no ring explains a hit: it is free, and may seed one. */
  freeDensity: 0.16,
  minFreeHits: 4,
  /** A ring must be the nearest to this many hits; with more noise to more, up to a number that is always enough. */
  minOwnHits: 3,
  ownHitsPerNoise: 0.5,
  sureOwnHits: 7,
  /** A hit counts for a ring up to this many σ away. */
  reachSigmas: 3.2,
  /** Triplets come in rounds. The share that lies on one ring falls with the square of the free hits. */
  roundSeeds: 128,
  freeSquaredPerRound: 400,
  maxRounds: 12,
  /** Seeds gain this much less from each hit, so that no ring is found twice. */
  sharingCost: 0.25,
  /** Where rings have more hits than this, a new one must gain more in proportion, for the same reason. */
  brightHits: 18,
  /** About what a seed gains from a free hit on it, and from being refitted. */
  hitGain: 4,
  refitGain: 2,
  /** A ring must gain more for each hit that stays free, up to a limit: among many, some line up by chance. */
  crowdCost: 0.7,
  maxCrowdCost: 10,
  /** A fourth ring takes a second decay or a shower, so it and further ones must gain this much more. */
  pileUpCost: 3,
  /** What a ring of no size would cost; the cost falls to nothing at β = 1. */
  smallRingCost: 3,
  /** With this many rings, pairs of them are tried anew too. */
  crowdedRings: 4,
  finalRefits: 3,
  /** The usual radius, and its spread, in units of the full radius: at the axis, and per unit of distance from it. */
  arcRadius: 0.986,
  arcRadiusSlope: -0.1,
  arcSpread: 0.016,
  arcSpreadSlope: 0.022,
  arcMaxDistance: 2.6,
  /** An arc is short if it fixes the radius less well than this many hits would around a known centre. */
  arcInformation: 6,
};

/**
 * What `maxWork` counts. The unit is a round of triplets scored against one hit; the other steps are weighed against
 * that by their time on a GPU.
 */
export const WORK = {
  /** Drawing a round's triplets. */
  round: 32,
  /** Refitting the rings and weighing the hits against them. */
  step: 300,
};

/** Gains are compared in these steps, as the GPU's integer atomics must. */
export const GAIN_STEPS = 256;

export const minKeptHits = ({ finder, minRingHits }: RichSettings): number =>
  finder === 'likelihood' ? TUNING.minOwnHits : minRingHits;

/** Almagest's edges: both ways along x, y and the diagonals. A slight turn settles ties on the lattice in any precision. */
export const EDGE_DIRECTIONS = Array.from({ length: 8 }, (_, edge) => (edge * Math.PI) / 4 + 0.001).map((angle) => ({
  x: Math.cos(angle),
  y: Math.sin(angle),
}));
/** For the same reason, hits that are exactly the triplet spacing apart count as too close. */
export const TIE_MM = 0.01;

/** How often the kinematic fit is linearised, and the χ² of one that fails. */
export const FIT_STEPS = 4;
export const MAX_CHI2 = 1e6;

/** The histogram finders' grid is this many full radii wide, about the middle of the hits. */
export const GRID_RADII = 3;
export const DISTANCE_BINS = 96;
