import { z } from 'zod';
import { calibrationSchema } from './calibration.js';

export const MIN_TRACK_PLANES = 3;
/** Planes nearer than this give a track no lever arm. */
const MIN_SPACING_MM = 1e-3;
export const MAX_PLANES = 12;
export const MAX_REGIONS = 8;
export const ETA_KNOTS = 33;
export const MAX_PIXELS_PER_SIDE = 32_768;
export const MAX_PIXELS_PER_PLANE = 2 ** 24;

export type Pair = [number, number];
export type Vector3 = [number, number, number];

const positive = z.number().positive();
const vector3 = z.tuple([z.number(), z.number(), z.number()]);
const pixelCount = z.int().min(1).max(MAX_PIXELS_PER_SIDE);
const polygon = z.array(z.tuple([z.number(), z.number()]));
/**
 * Where particles cross that leave a cluster two pixels wide, for `ETA_KNOTS` equal steps of its centre of gravity. Both
 * run from 0 at the first pixel's centre to 1 at the second's. Empty: no correction along this axis.
 */
const etaCurve = z.array(z.number()).refine(({ length }) => length === 0 || length === ETA_KNOTS);
/** Keys of a Corryvreckan geometry, with their values as typed, that are kept only to be written back. */
const keptKeys = z.record(z.string().regex(/^[a-z][\w.:]*$/i), z.string().regex(/^.+$/));

/**
 * One pixel sensor. Local coordinates start at the matrix centre, x = (column - (columns - 1) / 2) * pitch;
 * global = rotation * local + position, with the beam along +z.
 */
export const planeSchema = z.strictObject({
  name: z.string().min(1),
  type: z.string().default('pixel'),
  columns: pixelCount,
  rows: pixelCount,
  pitchMm: z.tuple([positive, positive]),
  positionMm: vector3,
  orientationRad: vector3.default([0, 0, 0]),
  orientationMode: z.enum(['xyz', 'zyx', 'zxz']).default('xyz'),
  /** Of a cluster centre; pitch / sqrt(12) when absent. */
  resolutionMm: z.tuple([positive, positive]).optional(),
  timeResolutionNs: positive.optional(),
  /** Added to every hit time of this plane. */
  timeOffsetNs: z.number().default(0),
  /** x / X0 at normal incidence. */
  materialBudget: z.number().min(0).default(0),
  isReference: z.boolean().default(false),
  /** A device under test takes no part in tracks. */
  isDut: z.boolean().default(false),
  /** Polygon in (column, row) to which the residuals and the efficiency are restricted. */
  roi: polygon.optional(),
  /** Parts of a DUT that get results of their own. They may overlap. */
  regions: z
    .array(z.strictObject({ name: z.string().regex(/^[A-Za-z]\w*$/), corners: polygon }))
    .max(MAX_REGIONS)
    .optional(),
  calibration: calibrationSchema.optional(),
  /** Of a DUT, along local x and y. */
  eta: z.tuple([etaCurve, etaCurve]).optional(),
  /** Sorted, distinct pixel indices: row * columns + column. */
  maskedPixels: z.array(z.int().min(0)).default([]),
  keptKeys: keptKeys.optional(),
});
export type Plane = z.output<typeof planeSchema>;

/** Material in the beam that gives no hits. */
const scattererSchema = z.strictObject({
  name: z.string(),
  zMm: z.number(),
  materialBudget: z.number().min(0),
  keptKeys: keptKeys.optional(),
});

/** Planes keep the order in which the user listed them, which need not be the order along the beam. */
export const geometrySchema = z.strictObject({
  planes: z.array(planeSchema).min(1).max(MAX_PLANES),
  scatterers: z.array(scattererSchema).default([]),
  /** Devices that neither give hits nor scatter, such as a trigger unit. */
  auxiliaries: z.array(z.strictObject({ name: z.string(), keptKeys })).optional(),
});
export type Geometry = z.output<typeof geometrySchema>;

export function resolutionMm(plane: Plane): Pair {
  return plane.resolutionMm ?? [plane.pitchMm[0] / Math.sqrt(12), plane.pitchMm[1] / Math.sqrt(12)];
}

type Placed = Pick<Plane, 'positionMm' | 'isDut'>;

export const isAtSameZ = (a: Placed, b: Placed): boolean =>
  Math.abs(a.positionMm[2] - b.positionMm[2]) < MIN_SPACING_MM;

/** If not, as in a lab, the planes give only hit maps, clusters, spectra and correlations. */
export function formsTracks(planes: Placed[]): boolean {
  const tracking = planes.filter(({ isDut }) => !isDut);
  const stations = tracking.filter((plane) => tracking.find((other) => isAtSameZ(plane, other)) === plane);
  return stations.length >= MIN_TRACK_PLANES;
}

export const NO_TRACKS_REASON = `a track needs ${MIN_TRACK_PLANES} planes that are not DUTs, each at its own z`;

/** The plane that alignment holds fixed: the one marked as reference, else the first. */
export function referenceIndex(geometry: Geometry): number {
  return Math.max(
    0,
    geometry.planes.findIndex((plane) => plane.isReference),
  );
}

/** Indices of all planes in the order that the beam meets them. */
export function beamOrder(geometry: Geometry): number[] {
  const { planes } = geometry;
  return planes.map((_, index) => index).sort((a, b) => planes[a].positionMm[2] - planes[b].positionMm[2]);
}
