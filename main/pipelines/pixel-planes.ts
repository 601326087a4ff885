import type { Geometry } from '../../common/geometry/geometry.js';
import type { AnalysisSnapshot, Settings } from '../../common/review/analysis.js';
import type { Alarm } from '../../common/trigger/trigger.js';
import type { Setup } from '../../common/setup/setup.js';
import type { AlignmentMethod, AlignmentReport, AlignmentScope, EtaChoice } from '../../common/planes/alignment.js';
import type { Timing } from '../../common/planes/summary.js';
import type { RawPacket } from '../formats/raw/records.js';

/** What a reconstruction runs with. Only a pipeline with pixel planes has a geometry and a timing. */
export interface Conditions {
  settings: Settings;
  geometry?: Geometry;
  timing?: Timing;
}

export interface RunAlignmentTask {
  rawPath: string;
  /** To start from, in place of the last that the file records. */
  setup?: Setup;
  method: AlignmentMethod;
  scope: AlignmentScope;
  eta?: EtaChoice;
  /** Take no more of the run's end than this. */
  lastS?: number;
}

/** Each fit yields its report after every step, and `signal` ends it at once, with an AbortError. */
export interface Alignment {
  /** A fit will follow once the input has been read. */
  prepare?(): void;
  /** Settings that allow for planes being off, with the values that aligned planes need. */
  alignedSettings: Record<string, number>;
  /** On the first of these hit packets. */
  fit(
    conditions: Conditions,
    hits: Iterable<Uint8Array>,
    method: AlignmentMethod,
    signal: AbortSignal,
    eta?: EtaChoice,
  ): AsyncIterable<AlignmentReport>;
  /** On the last hits of a raw file, which may still be growing. */
  fitRun(task: RunAlignmentTask, signal: AbortSignal): AsyncIterable<AlignmentReport>;
  /** While the results of a geometry that no alignment has replaced describe its errors rather than the detector. */
  warning(snapshot: AnalysisSnapshot, sinceMs: number): Alarm | undefined;
}

/** For a pipeline whose setups have pixel planes. Other settings or another geometry then build other events. */
export interface PixelPlanes {
  timingOf(setup: Setup): Timing;
  /** A run's packets as hit packets, before any mask or cut. */
  decodeHits(setup: Setup, packets: Iterable<RawPacket>): Iterable<Uint8Array>;
  alignment?: Alignment;
}
