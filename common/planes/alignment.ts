import { z } from 'zod';
import type { Geometry } from '../geometry/geometry.js';
import { withoutTables } from '../geometry/plane-constants.js';

export const alignmentMethodSchema = z.enum(['least-squares', 'residual-means']);
export type AlignmentMethod = z.output<typeof alignmentMethodSchema>;

/** Which planes may move. With `dut` the telescope is frozen. */
export const alignmentScopeSchema = z.enum(['all', 'telescope', 'dut']);
export type AlignmentScope = z.output<typeof alignmentScopeSchema>;

/** Whether the DUTs' η correction is learnt after the fit, or in place of it. */
export const etaChoiceSchema = z.enum(['also', 'only']);
export type EtaChoice = z.output<typeof etaChoiceSchema>;

export interface AlignmentIteration {
  step: 'coarse' | 'telescope' | 'dut';
  /** Tracks used; for the coarse step, correlated cluster pairs of the weakest plane. */
  tracks: number;
  chi2PerNdf: number | null;
  /** What this iteration moved, per plane in the geometry's order. */
  shifts: { xUm: number; yUm: number; rotationMrad: number }[];
}

/** A constant that was not fitted, in words such as "z" and "the beam is too parallel to show it". */
export interface HeldConstant {
  what: string;
  why: string;
}

export interface PlaneAlignment {
  name: string;
  /** Standard errors of x, y and z, and of the three `xyz` angles. Null for what was not fitted. */
  positionErrorsMm: (number | null)[];
  orientationErrorsRad: (number | null)[];
  held: HeldConstant[];
  /** Only of a DUT that could not be placed, and so stays as stated: why, and what to try. */
  unplacedReason?: string;
}

export interface AlignmentReport {
  status: 'running' | 'converged' | 'failed';
  method: AlignmentMethod;
  /** Why it failed, and what to try. */
  reason?: string;
  /** Things a user should know: turned planes, unexpected tilts, DUTs that could not be placed. */
  notes: string[];
  /** The planes are too few for tracks, so hot pixels were masked and nothing was moved. Absent otherwise. */
  onlyMasks?: true;
  /** Only the η correction was asked for, so nothing was masked or moved. Absent otherwise. */
  onlyEta?: true;
  /** Newly masked pixels per plane. */
  hotPixels: number[];
  iterations: AlignmentIteration[];
  /** In the geometry's order. Absent unless it converged, and in the reports of older releases. */
  planes?: PlaneAlignment[];
  before: Geometry;
  /** Equals `before` unless it converged: a failed fit never replaces constants. */
  after: Geometry;
}

/** As it is stored and sent: without the values of calibration tables. */
export const lightReport = (report: AlignmentReport): AlignmentReport => ({
  ...report,
  before: withoutTables(report.before),
  after: withoutTables(report.after),
});
