import type { HistogramSet } from '../../common/histograms/histogram.js';
import type { PointResult } from '../../common/procedures/scans.js';
import type { AcquisitionStatus } from '../../common/runs/acquisition.js';
import type { Setup } from '../../common/setup/setup.js';

/** One plane in a run, which may still be going on. */
export interface PlaneInRun {
  setup: Setup;
  plane: string;
  /** How many of its pixels were not masked when the run began. */
  pixels: number;
  status: AcquisitionStatus;
  /** Of a re-analysis, only the plane's hidden ones of one dimension. */
  histograms: HistogramSet | null;
}

export interface PlaneMeasurement extends Pick<PointResult, 'efficiency' | 'noise' | 'cuts' | 'doubt'> {
  /** Whether the run's own results prove that there has been beam. */
  hasSeenBeam: boolean;
}

/** What a pipeline that reads pixel planes tells scans and the mask editor about them. */
export interface PlaneResults {
  /** The id of the histogram that has a bin for each of the plane's pixels. */
  hitMapId(plane: string): string;
  measure(run: PlaneInRun): PlaneMeasurement;
}
