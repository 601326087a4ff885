import { z } from 'zod';
import { count, live, quantity } from '../parameters/parameters.js';

/** An event with more is flagged. */
export const MAX_HITS = 128;
export const MAX_RINGS = 8;

export const MASS_GEV = { electron: 0.000511, muon: 0.105658, pion: 0.13957, neutralPion: 0.134977, kaon: 0.493677 };

const offset = (flange: string, xMm: number): z.ZodDefault<z.ZodTuple<[z.ZodNumber, z.ZodNumber], null>> =>
  z
    .tuple([quantity('mm', -1000, 1000, 'x'), quantity('mm', -1000, 1000, 'y')])
    .describe(`Mirror tilt, subtracted from the positions of the ${flange} flange`)
    .default([xMm, 0]);

export const ringFinderSchema = z.enum(['likelihood', 'crawford', 'almagest', 'histogram', 'histogram-two-step']);
export type RingFinder = z.output<typeof ringFinderSchema>;

/** No event can take this much work. */
export const UNLIMITED_WORK = 100_000;
export const maxWorkSchema = count(
  1000,
  UNLIMITED_WORK,
  'Likelihood finder: most work for an event; a usual one takes 3,000',
);

const detector = {
  focalLengthMm: quantity('mm', 1000, 100_000, 'Focal length of the mirrors').default(17_020),
  fullRadiusMm: quantity('mm', 20, 400, 'Radius of a ring at β = 1, which fixes the refractive index').default(189.65),
  hitSigmaMm: quantity('mm', 0.5, 20, 'Scatter of hits about their ring').default(5),
  juraOffsetMm: offset('Jura', 127),
  saleveOffsetMm: offset('Salève', 177),
  beamMomentumGeV: quantity('GeV', 1, 1000, 'Momentum of the kaons').default(75),
  beamSpreadGeV: quantity('GeV', 0.001, 100, 'RMS of their momentum').default(0.75),
  transverseSpreadMeV: quantity('MeV', 0.1, 1000, 'What divergence and scattering add along x, and y').default(7),
  kickGeV: quantity('GeV', -10, 10, 'What the magnet adds to the x momentum of a positive particle').default(-0.27),
};

const finding = {
  finder: ringFinderSchema.describe('How rings are found').default('likelihood'),
  minRadiusMm: quantity('mm', 10, 400, 'Smallest ring').default(40),
  maxRadiusMm: quantity('mm', 10, 400, 'Largest ring').default(205),
  minRingGain: quantity(undefined, 5, 100, 'Likelihood finder: what a ring must add to the log-likelihood').default(17),
  arcPrior: quantity(undefined, 0, 10, "Likelihood finder: pull of short arcs to NA62's usual radius").default(1),
  maxWork: maxWorkSchema.default(UNLIMITED_WORK),
  minRingHits: count(3, 64, 'Other finders: fewest hits of a ring').default(6),
  gridCells: count(8, 64, "Cells along each side of the histogram finders' grid").multipleOf(2).default(32),
  toleranceMm: quantity('mm', 0.5, 50, "Almagest: how far off a triplet's circle a hit may lie").default(15),
  tripletSpacingMm: quantity('mm', 0, 300, 'Smallest distance between the hits of an Almagest triplet').default(27),
  mergeCentreMm: quantity('mm', 0, 100, 'Almagest rings this close in centre, and in radius, are one').default(10),
  mergeRadiusMm: quantity('mm', 0, 100, 'Almagest rings this close in radius, and in centre, are one').default(10),
};

const selecting = {
  trigger: live(
    z
      .enum(['rings', 'level0', 'level0-then-rings'])
      .describe('What accepts an event: the ring trigger, the standard level 0, or both in turn'),
  ).default('rings'),
  selection: live(
    z
      .enum(['kinematic-fit', 'masses', 'ring-count'])
      .describe('What the ring trigger asks beyond hits and rings: the fit, the mass cuts, or nothing'),
  ).default('kinematic-fit'),
  overflow: live(
    z
      .enum(['accept', 'reject'])
      .describe(`The ring trigger's answer to more than ${MAX_HITS} hits or ${MAX_RINGS} rings, or to too much work`),
  ).default('accept'),
  level0MinQuadrants: live(count(0, 4, 'Level 0: fewest CHOD quadrants hit in both planes')).default(2),
  level0MinHits: live(count(0, 2048, 'Level 0: fewest RICH hits')).default(25),
  level0MaxHits: live(count(0, 2048, 'Level 0: most RICH hits')).default(64),
  level0MinMuons: live(count(0, 15, 'Level 0: fewest MUV3 hits')).default(2),
  minHits: live(count(0, 2048, 'Ring trigger: fewest hits')).default(0),
  maxHits: live(count(0, 2048, 'Ring trigger: most hits')).default(MAX_HITS),
  minRings: live(count(0, MAX_RINGS, 'Ring trigger: fewest rings')).default(2),
  massWindowMeV: live(quantity('MeV', 0, 1000, 'Three rings: largest distance from the kaon mass')).default(100),
  missingMassExcessMeV: live(quantity('MeV', -200, 1000, 'Two rings: largest excess of the missing mass')).default(20),
  maxFitChi2: live(quantity(undefined, 0, 1e4, 'Kinematic fit: largest χ² as πμμ')).default(40),
  minFitChi2Gap: live(quantity(undefined, -1e4, 1e4, 'Kinematic fit: χ² as πππ must exceed that by this')).default(15),
};

export const richSettingsSchema = z.strictObject({ ...detector, ...finding, ...selecting });
export type RichSettings = z.output<typeof richSettingsSchema>;

/** The finder and cuts of Pantaleo's chapter 6. */
export const THESIS_CUTS = {
  finder: 'almagest',
  selection: 'masses',
  overflow: 'reject',
  minRadiusMm: 103.52,
  maxRadiusMm: 186.7,
  minHits: 30,
  maxHits: 64,
} as const satisfies Partial<RichSettings>;

/** Bit i of a decision is condition i. Each is judged by itself, whichever of them the trigger uses. */
export const SELECTION_FLAGS = [
  'accepted',
  'chod',
  'richHits',
  'muv3',
  'level0',
  'hits',
  'rings',
  'masses',
  'fit',
  'tooManyHits',
  'tooManyRings',
  'tooMuchWork',
] as const;
export type SelectionFlag = (typeof SELECTION_FLAGS)[number];

export const FLAG_TITLES: Record<SelectionFlag, string> = {
  accepted: 'Accepted',
  chod: 'CHOD quadrants',
  richHits: 'RICH hits for level 0',
  muv3: 'MUV3 hits',
  level0: 'Standard level 0',
  hits: 'RICH hits for rings',
  rings: 'Enough rings',
  masses: 'Mass cuts',
  fit: 'Kinematic fit',
  tooManyHits: `More than ${MAX_HITS} hits`,
  tooManyRings: `More than ${MAX_RINGS} rings`,
  tooMuchWork: 'Search cut short',
};

/** What the other level-0 detectors saw, in 16 bits: a bit per quadrant of each CHOD plane, and the MUV3 hits. */
export function level0Word(verticalQuadrants: number, horizontalQuadrants: number, muv3Hits: number): number {
  return verticalQuadrants | (horizontalQuadrants << 4) | (Math.min(muv3Hits, 15) << 8);
}

/** In the focal plane, with the mirror offsets removed. */
export interface Ring {
  xMm: number;
  yMm: number;
  radiusMm: number;
  hits: number;
}

export interface RichEventResult {
  conditions: Record<SelectionFlag, boolean>;
  /** Without repeated and unmapped channels. */
  hits: number;
  rings: Ring[];
  /** Three rings or more: the assignment nearest the kaon mass. */
  invariantMassMeV: number | null;
  /** Two rings: the smallest excess of the missing mass over that of the missing particle. */
  missingMassExcessMeV: number | null;
  /** Three rings or more: the kinematic fit as πμμ and as πππ. */
  signalChi2: number | null;
  threePionChi2: number | null;
}
