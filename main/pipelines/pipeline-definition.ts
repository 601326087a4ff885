import type { z } from 'zod';
import type { HistogramSpec } from '../../common/histograms/histogram.js';
import type { TrackingSummary } from '../../common/planes/summary.js';
import type { Setup } from '../../common/setup/setup.js';
import type { Pipeline } from '../dataplane/pipeline.js';
import type { Reading, SetupTable, TableDeclaration } from '../formats/toml/reading.js';
import type { EventTable } from './event-table.js';
import type { RawPacket } from '../formats/raw/records.js';
import type { LivePipeline } from './live-pipeline.js';
import type { PixelPlanes } from './pixel-planes.js';
import type { PlaneResults } from './plane-results.js';
import type { ServedPipeline } from './served-pipeline.js';
import type { PipelineWatch } from './watch/pipeline-watch.js';

export type Detector = Pick<Setup, 'planes' | 'scatterers' | 'chips'>;

/** The sections that a setup has only because of its pipeline. */
export interface SetupSections {
  names: string[];
  read(reading: Reading): Detector;
  /** Reports contradictions in a setup whose values are each valid. */
  check(setup: Setup, reading: Reading): void;
  tablesOf(setup: Setup): SetupTable[];
  declarations(): TableDeclaration[];
}

/**
 * The parts of a pipeline that need later folders, each as a module for `loadDefault`. They are loaded when they are
 * needed, so that the reconstruction can never import the simulation's truth.
 */
export interface PipelineParts {
  /** A `PipelineSimulation`: what its emulated sources send. */
  simulation?: string;
  /** A `PipelineAnalysis`: the files that it opens, and its simulated input. */
  analysis?: string;
  /** A `PipelineCommands`: its commands under `analyze` and `study`. */
  commands?: string;
}

export interface Thinning {
  /** A `CreateThinner` for `loadDefault`, in the recorder's thread. */
  module: string;
  /** Of a run's stored packets, only the events of its unbiased sample. */
  unbiasedPackets: (packets: Iterable<RawPacket>, setup: Setup) => Generator<RawPacket>;
}

export interface PipelineOptions {
  /** Every event's results come back from the back end, as `tables` need them. */
  isDetailed?: boolean;
  /** The data are what a triggered recording has kept, and so lack most events in which nothing was found. */
  isSelection?: boolean;
}

/** All that the framework knows of a pipeline. */
export interface PipelineDefinition<Schema extends z.ZodObject = z.ZodObject> {
  /** As written in setups: `hit-count`. */
  kind: string;
  /** For lists and menus: `Pixel telescope`. */
  title: string;
  /** The keys of `[pipeline]`. */
  schema: Schema;
  /** The wire formats of the packets that it reads. */
  linkFormats: readonly string[];
  /** The ids of the figures that the run table shows of its runs. */
  runColumns: readonly string[];
  /** The ids of figures that are means or shares over its figure `events`. Each is trended, over the latest events. */
  trendedFigures?: readonly string[];
  /** The keys of `schema` whose defaults are only a guess, such as the beam's momentum. Lists of analyses show them. */
  keySettings?: readonly string[];
  /** The part of `schema` that matters to files and simulations, if not all of it does. */
  offlineSchema?: z.ZodObject;
  /** For keys that are newer than a recorded run: the values that reconstruct it as it was, where the defaults do not. */
  settingsOfOlderRuns?: Partial<z.output<Schema>>;
  sections?: SetupSections;
  planes?: PixelPlanes;
  /** What can be exported of its events, by name. */
  tables?: Record<string, EventTable>;
  /** Offers it to the coprocessor's clients. */
  service?: ServedPipeline;
  parts?: PipelineParts;
  /** If its selector gives verdicts on its packets' events, and no packets of its own. */
  thinning?: Thinning;
  /** For a pipeline that reads pixel planes. Without it, a scan gives only the run's figures. */
  planeResults?: PlaneResults;
  /** For a pipeline that reads pixel planes: whether a report draws this histogram. Without it, all are drawn. */
  isReported?(spec: HistogramSpec, summary: TrackingSummary): boolean;
  /** Its own alarms, beside those about devices, data and the disk that every pipeline has. */
  createWatch?(): PipelineWatch;
  /**
   * For a pipeline whose setups can hold scripts, and so must never be taken from the network: workers make its kernels
   * from the parameters of its own recipe instead.
   */
  fromRecipe?(parameters: unknown[], histograms: readonly HistogramSpec[]): Pipeline;
  /** An `InputError` refuses the setup. */
  create(settings: z.output<Schema>, setup: Setup, options?: PipelineOptions): LivePipeline;
}
