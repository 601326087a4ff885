import { z } from 'zod';
import { count, quantity } from '../parameters/parameters.js';

/** Hits are numbered in 16 bits. */
export const MAX_VELO_HITS = 65_535;
/** In one module or sensor. It bounds the time that sorting can take. */
export const MAX_MODULE_HITS = 4096;

const sharedSettings = {
  beamXMm: quantity('mm', -3, 3, 'Position of the beam line in x, for vertex finding').default(0),
  beamYMm: quantity('mm', -3, 3, 'Position of the beam line in y, for vertex finding').default(0),
  minVertexTracks: count(2, 100, 'Fewest tracks of a primary vertex').default(4),
};

export const pixelVeloSettingsSchema = z.strictObject({
  maxHits: count(1, MAX_VELO_HITS, 'A larger event is refused, flagged and counted').default(MAX_VELO_HITS),
  ...sharedSettings,
});
export type PixelVeloSettings = z.output<typeof pixelVeloSettingsSchema>;

export const fastVeloSettingsSchema = z.strictObject({
  maxHits: count(1, MAX_VELO_HITS, 'An event with more clusters is refused, flagged and counted').default(8000),
  ...sharedSettings,
});
export type FastVeloSettings = z.output<typeof fastVeloSettingsSchema>;
export type VeloSettings = PixelVeloSettings | FastVeloSettings;

/** In the order of their codes. After `too-many-vertices` the tracks are complete; the other two are refusals. */
export const VELO_STATUSES = ['ok', 'too-many-hits', 'too-many-tracks', 'too-many-vertices'] as const;
export type VeloStatus = (typeof VELO_STATUSES)[number];

/** A straight line, as it leaves the interaction region. */
export interface VeloTrack {
  /** Indices into the event's hits. */
  hits: number[];
  /** At z = 0. */
  xMm: number;
  yMm: number;
  slopeX: number;
  slopeY: number;
  isBackward: boolean;
  /** The primary vertex that the track passes closest, if the event has any. */
  vertex: number | null;
  impactParameterMm: number | null;
}

export interface VeloVertex {
  xMm: number;
  yMm: number;
  zMm: number;
  tracks: number;
}

export interface VeloResult {
  id: number;
  status: VeloStatus;
  tracks: VeloTrack[];
  vertices: VeloVertex[];
}

export interface TrueParticle {
  pdgCode: number;
  momentumMeV: number;
  ptMeV: number;
  eta: number;
  /** It left enough hits to be reconstructed. */
  hasVelo: boolean;
  /** It also crossed the whole spectrometer. */
  isLong: boolean;
  isFromBeauty: boolean;
  isFromStrange: boolean;
  hits: number[];
  /** The collision that it came from directly, where that is known. */
  vertex?: number;
}

export interface VeloTruth {
  particles: TrueParticle[];
  /** Only our own simulation has them. `tracks` counts reconstructible particles. */
  vertices?: VeloVertex[];
}

export interface CategoryCounts {
  name: string;
  particles: number;
  found: number;
  /** Matching tracks beyond a particle's first. */
  clones: number;
  /** Mean share of a matching track's hits that are its particle's; null without any. */
  purity: number | null;
}

export interface VeloValidation {
  events: number;
  tracks: number;
  ghosts: number;
  categories: CategoryCounts[];
  vertices: { reconstructible: number; found: number; fakes: number } | null;
}

/** A track that misses every vertex by more is drawn as displaced. */
export const MAX_PRIMARY_IP_MM = 0.5;

/** An event for the console, as points of z and one coordinate across the beam, in mm. */
export interface VeloDisplayedEvent {
  kind: 'velo';
  id: number;
  status: VeloStatus;
  across: 'x' | 'r';
  hits: number;
  unusedHits: [number, number][];
  /** `start` is where a track passes its vertex, unless it is displaced. Hits run outwards. */
  tracks: { start: [number, number] | null; hits: [number, number][] }[];
  vertices: VeloVertex[];
}
