import { z } from 'zod';
import { natsUrlSchema } from '../api/coprocessor.js';
import type { RunFigure } from '../runs/figures.js';
import { type Geometry, geometrySchema } from '../geometry/geometry.js';
import { count, quantity } from '../parameters/parameters.js';
import type { RunListing } from '../runs/runs.js';
import {
  type AlignmentReport,
  alignmentMethodSchema,
  telescopeSettingsSchema,
  type TelescopeSummary,
  type Timing,
} from '../telescope/telescope.js';
import { type Alarm, backendChoiceSchema, triggerSettingsSchema, type TriggerStatus } from '../runs/trigger.js';

/** A recorded run. It brings its own settings, so the request's are not used. Overrides hold for the whole run. */
const runSourceSchema = z.strictObject({
  kind: z.literal('run'),
  rawPath: z.string().min(1),
  /** Its number, for lists. */
  run: z.int().min(0).optional(),
  /** Replaces the recorded geometry and masks. Planes are matched by name. */
  geometry: geometrySchema.optional(),
  /** Replaces these planes' masks: row * columns + column. */
  masks: z.record(z.string(), z.array(z.int().min(0))).optional(),
  /** Replaces these of the recorded pipeline's settings. */
  settings: z.record(z.string(), z.union([z.number(), z.string(), z.boolean()])).optional(),
  /** Of a triggered recording, read only the prescaled sample. */
  unbiasedOnly: z.boolean().optional(),
});
export type RunSource = z.output<typeof runSourceSchema>;

const analysisSourceSchema = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.literal('files'),
    /** A Corryvreckan geometry, or a setup. */
    geometryPath: z.string().min(1),
    hitPaths: z.array(z.string().min(1)).min(1).max(1000),
    /** Scripts that decode further kinds of EUDAQ2 events. */
    decoderPaths: z.array(z.string().min(1)).max(100).optional(),
  }),
  z.strictObject({
    kind: z.literal('simulation'),
    seed: count(0, 2 ** 32 - 1, 'The same seed gives the same hits').default(1),
    particles: count(1, 1e9, 'Beam particles to simulate').default(200_000),
    /** Absent: as fast as the analysis goes. Present: like a live source, which drops what finds no room. */
    paceHz: quantity('Hz', 1, 1e7, 'Particles delivered per second of real time').optional(),
  }),
  runSourceSchema,
]);
export type AnalysisSource = z.output<typeof analysisSourceSchema>;

export const analysisRequestSchema = z.strictObject({
  source: analysisSourceSchema,
  settings: telescopeSettingsSchema.prefault({}),
  trigger: triggerSettingsSchema.prefault({}),
  backend: backendChoiceSchema.default('auto'),
  /** The workers on this NATS server compute the batches, each on its own back end. */
  natsUrl: natsUrlSchema.optional(),
  /** Align on the first part of the data before analysing all of it. */
  align: z.boolean().default(false),
  alignmentMethod: alignmentMethodSchema.default('least-squares'),
});
export type AnalysisRequest = z.output<typeof analysisRequestSchema>;

export type AnalysisPhase = 'reading' | 'aligning' | 'tracking' | 'complete' | 'stopped' | 'failed';

export type Recording = Pick<RunListing, 'mode' | 'status' | 'flags'>;

/** Everything about an analysis but its histograms. Plain JSON. */
export interface AnalysisSnapshot {
  mode: 'REPLAY' | 'SIMULATION';
  /** Of a replayed run: what its data were made from. */
  recording?: Recording;
  /** Its kind, as in setups. */
  pipeline: string;
  phase: AnalysisPhase;
  /** Of the present phase, 0 to 1. */
  progress: number;
  elapsedS: number;
  /** Rises whenever the histograms start afresh, as they do after an alignment. */
  pass: number;
  timing: Timing | null;
  /** The geometry in use. */
  geometry: Geometry | null;
  summary: TelescopeSummary | null;
  figures: RunFigure[];
  trigger: TriggerStatus | null;
  alignment: AlignmentReport | null;
  alarms: Alarm[];
  /** What the readers want the user to know, such as events outside the files' common range. */
  notes: string[];
  /** Those of the notes that say where a file is damaged. Only what comes before is analysed. */
  damage?: string[];
  /** Set in phase `failed`. `isInput`: the user's files or settings are at fault. */
  error: { message: string; isInput: boolean } | null;
}
