import type { Geometry } from '../../common/geometry/geometry.js';
import type { HistogramSet } from '../../common/histograms/histogram.js';
import type { OutOfStep } from '../../common/planes/synchronisation.js';
import type { FileContents, Reading } from '../../common/review/reading.js';
import type {
  DescribeRequest,
  FileInspection,
  FilesSource,
  Recording,
  Settings,
  SimulationSource,
} from '../../common/review/analysis.js';
import type { Alarm, TriggerSettings } from '../../common/trigger/trigger.js';
import type { Kernels } from '../dataplane/backends/backend.js';
import type { MonitoredPipeline } from '../pipelines/live-pipeline.js';
import type { PipelineDefinition, PipelineOptions } from '../pipelines/pipeline-definition.js';
import type { Conditions } from '../pipelines/pixel-planes.js';
import { loadDefault } from '../runtime/load-default.js';
import type { Pass } from './runner.js';

export interface PassOptions extends PipelineOptions {
  /** The result of an alignment, in place of the input's own geometry. */
  aligned?: Geometry;
  onProgress?: (share: number) => void;
}

export interface AnalysisPass extends Pass {
  /** With the conditions that the pass ends on. */
  last: MonitoredPipeline;
  settings: Settings;
  onResults?(input: Uint32Array, results: Uint32Array): void;
  /** What the user should know about the results, once they are complete. */
  closingNotes?(histograms: HistogramSet): string[];
}

/** Data that can be reconstructed from their start any number of times, always alike. */
export interface AnalysisInput {
  readonly pipeline: string;
  /** What the user should know about how the data were read. A pass may add to them. */
  readonly notes: string[];
  /** Those of the notes that say where a file is damaged. */
  readonly damage?: string[];
  readonly recording?: Recording;
  /** As in `AnalysisSnapshot`. */
  readonly marks?: string[];
  readonly outOfStep?: OutOfStep[];
  /** What is wrong with the data themselves. */
  readonly alarms?: Alarm[];
  /** Those that a pass begins with. */
  conditions(aligned?: Geometry): Conditions;
  createPass(options: PassOptions): Promise<AnalysisPass> | AnalysisPass;
  /** With pixel planes: the hit packets, before any mask or cut. */
  hits?(): Iterable<Uint8Array>;
  /** Frees files and temporary space. */
  close?(): void;
}

export interface OpeningOptions {
  /** Offers, before the data are read, a pipeline whose kernels have the same code as those of the passes. */
  onKernels?: (create: () => Kernels) => void;
  /** Is given the planes before the data are read, and may refuse them by throwing. */
  onGeometry?: (geometry: Geometry) => void;
  onProgress?: (share: number) => void;
  signal?: AbortSignal;
}

type Recognised = Pick<FileInspection, 'format' | 'needs' | 'joinsSources'>;

/** Once `signal` is aborted, a count may stop where it is. */
export type DescribeOptions = Omit<DescribeRequest, 'paths'> & { signal?: AbortSignal };

export interface FileOpener {
  /** By the files' contents. An `InputError` says why they are not this pipeline's. */
  recognise(paths: string[], reading?: Reading): Promise<Recognised> | Recognised;
  /** Reads one file, with nothing that describes the detector. */
  describe(path: string, options: DescribeOptions): Promise<FileContents> | FileContents;
  open(source: FilesSource, settings: Settings, options: OpeningOptions): Promise<AnalysisInput> | AnalysisInput;
}

/** The inputs that a pipeline has beside its recorded runs. `settings` have passed its schema. */
export interface PipelineAnalysis {
  files?: FileOpener;
  simulate?(source: SimulationSource, settings: Settings): AnalysisInput;
  /** How its files are best batched. */
  trigger?: Partial<TriggerSettings>;
}

export async function analysisPartOf({ parts }: PipelineDefinition): Promise<PipelineAnalysis> {
  return parts?.analysis === undefined ? {} : loadDefault(parts.analysis);
}
