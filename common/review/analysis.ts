import { z } from 'zod';
import { natsUrlSchema } from '../api/coprocessor.js';
import { type Geometry, geometrySchema } from '../geometry/geometry.js';
import { count, quantity } from '../parameters/parameters.js';
import type { RunFigure } from '../runs/figures.js';
import type { RunListing } from '../runs/runs.js';
import { type Alarm, backendChoiceSchema, triggerSettingsSchema, type TriggerStatus } from '../trigger/trigger.js';
import type { ParameterInfo } from '../parameters/parameters.js';
import { alignmentMethodSchema, type AlignmentReport } from '../planes/alignment.js';
import type { TrackingSummary, Timing } from '../planes/summary.js';
import type { OutOfStep } from '../planes/synchronisation.js';
import { givenConstantsSchema } from './given-constants.js';
import { readingSchema } from './reading.js';
import { type ExportRequest, tableFormatOf } from './review.js';

const MAX_DATA_FILES = 1_000_000;
export const MAX_DESCRIBED_FILES = 24;

/** A pipeline's settings, as its schema gives them. */
export type Settings = Record<string, unknown>;

/** A recorded run. It brings its own settings, so the request's are not used. Overrides hold for the whole run. */
const runSourceSchema = givenConstantsSchema.extend({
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
  /** What was passed over in the files that the geometry and the masks were read from. */
  notes: z.array(z.string()).optional(),
});
export type RunSource = z.output<typeof runSourceSchema>;

const paths = (max: number): z.ZodArray<z.ZodString> => z.array(z.string().min(1)).max(max);

const filesSourceSchema = givenConstantsSchema.extend({
  kind: z.literal('files'),
  /** What describes the detector, where the pipeline needs that: a Corryvreckan geometry, a setup or a channel map. */
  geometryPath: z.string().min(1).optional(),
  hitPaths: paths(MAX_DATA_FILES).min(1),
  /** Scripts that decode further kinds of EUDAQ2 events. */
  decoderPaths: paths(100).optional(),
  /** For pixel hits. */
  reading: readingSchema.optional(),
});
export type FilesSource = z.output<typeof filesSourceSchema>;

const simulationSourceSchema = givenConstantsSchema.extend({
  kind: z.literal('simulation'),
  seed: count(0, 2 ** 32 - 1, 'The same seed gives the same hits').default(1),
  particles: count(1, 1e9, 'Beam particles to simulate').default(200_000),
  /** For a simulator of collisions, in place of `particles`. */
  events: count(1, 1e9, 'Events to simulate').optional(),
  /** Absent: as fast as the analysis goes. Present: like a live source, which drops what finds no room. */
  paceHz: quantity('Hz', 1, 1e7, 'Particles delivered per second of real time').optional(),
  /** Those of the pipeline's own simulator. */
  settings: z.record(z.string(), z.unknown()).optional(),
});
export type SimulationSource = z.output<typeof simulationSourceSchema>;

const analysisSourceSchema = z.discriminatedUnion('kind', [filesSourceSchema, simulationSourceSchema, runSourceSchema]);
export type AnalysisSource = z.output<typeof analysisSourceSchema>;

export const analysisRequestSchema = z.strictObject({
  source: analysisSourceSchema,
  /** Its kind, as in setups. A run names its own; otherwise it is the telescope unless another is named. */
  pipeline: z.string().optional(),
  /** The engine checks these against the pipeline's declaration, and adds the defaults. */
  settings: z.record(z.string(), z.unknown()).default({}),
  trigger: triggerSettingsSchema.prefault({}),
  backend: backendChoiceSchema.default('auto'),
  /** The workers on this NATS server compute the batches, each on its own back end. */
  natsUrl: natsUrlSchema.optional(),
  /** Align on the first part of the data before analysing all of it. */
  align: z.boolean().default(false),
  alignmentMethod: alignmentMethodSchema.default('least-squares'),
  /** Learn the DUTs' η correction on that part, after any alignment. */
  eta: z.boolean().optional(),
  /** New files for the pipeline's tables, by the tables' names. They are no part of the stored request. */
  tableFiles: z.record(z.string(), z.string().refine(tableFormatOf, 'End the name with .csv, .h5 or .root')).optional(),
});
export type AnalysisRequest = z.output<typeof analysisRequestSchema>;

export const dataPathsSchema = paths(MAX_DATA_FILES).min(1);

/** Files of any pipeline, with settings as a user types them. */
export const openRequestSchema = analysisRequestSchema
  .pick({ backend: true, align: true, alignmentMethod: true, eta: true })
  .extend({
    ...givenConstantsSchema.shape,
    paths: dataPathsSchema,
    geometryPath: filesSourceSchema.shape.geometryPath,
    decoderPaths: filesSourceSchema.shape.decoderPaths,
    reading: filesSourceSchema.shape.reading,
    changes: z
      .array(z.strictObject({ path: z.string().max(200), value: z.string().max(1000) }))
      .max(200)
      .default([]),
  });
export type OpenRequest = z.output<typeof openRequestSchema>;

export const describeRequestSchema = readingSchema
  .pick({ columns: true, maskDir: true, noMasks: true })
  .extend({ paths: paths(MAX_DESCRIBED_FILES).min(1), decoderPaths: filesSourceSchema.shape.decoderPaths });
export type DescribeRequest = z.output<typeof describeRequestSchema>;

/** A further file that data files need, or can use. */
export interface FileNeed {
  key: 'geometryPath' | 'decoderPaths';
  title: string;
  description: string;
  isRequired: boolean;
}

/** What data files are, by their contents, and what their analysis needs to know. */
export interface FileInspection {
  pipeline: string;
  /** The pipeline's. */
  title: string;
  format: string;
  /** One of Beamdesk's raw files, which brings its own settings. */
  isRecordedRun: boolean;
  canAlign: boolean;
  /** The files are pixel hits, so a request's `reading` applies. */
  joinsSources?: boolean;
  needs: FileNeed[];
  parameters: ParameterInfo[];
  /** The paths of the parameters whose defaults are only a guess. */
  asked: string[];
}

export interface PipelineInfo {
  kind: string;
  title: string;
  canAlign: boolean;
  /** It has pixel planes, and so a geometry and masks. */
  hasPlanes: boolean;
  /** What can be exported of its events. */
  tables: { what: string; title: string; formats: ExportRequest['format'][] }[];
}

export type AnalysisPhase = 'reading' | 'aligning' | 'tracking' | 'complete' | 'stopped' | 'failed';

export type Recording = Pick<RunListing, 'mode' | 'status' | 'flags'>;

/** Everything about an analysis but its histograms. Plain JSON. */
export interface AnalysisSnapshot {
  mode: 'REPLAY' | 'SIMULATION';
  /** Of a replayed run: what its data were made from. */
  recording?: Recording;
  /** Its kind, as in setups. Empty until the raw file of a run has been read. */
  pipeline: string;
  /** Those in use; of a run, those that it ended with. Version 0.1 did not store them. */
  settings?: Settings;
  phase: AnalysisPhase;
  /** Of the present phase, 0 to 1. */
  progress: number;
  elapsedS: number;
  /** Rises whenever the histograms start afresh, as they do after an alignment. */
  pass: number;
  timing: Timing | null;
  /** The geometry in use. Only the last snapshot holds the values of calibration tables. */
  geometry: Geometry | null;
  /** Whether that geometry was found by the analysis, in place of its input's. Older analyses lack it. */
  isAligned?: boolean;
  summary: TrackingSummary | null;
  figures: RunFigure[];
  trigger: TriggerStatus | null;
  alignment: AlignmentReport | null;
  alarms: Alarm[];
  /** What the readers want the user to know, such as events outside the files' common range. */
  notes: string[];
  /** What else its numbers were made from, in a few words each, for every plot and export: `no channel map`. */
  marks?: string[];
  /** Those of the notes that say where a file is damaged. Only what comes before is analysed. */
  damage?: string[];
  /** Of files: the planes whose hit positions show that they are, or were, out of step. */
  outOfStep?: OutOfStep[];
  /** Set in phase `failed`. `isInput`: the user's files or settings are at fault. */
  error: { message: string; isInput: boolean } | null;
}
