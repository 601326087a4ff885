import { eudaqDeviceOf } from '../../../common/eudaq/eudaq.js';
import type { HistogramSet, HistogramSpec } from '../../../common/histograms/histogram.js';
import type { Setup } from '../../../common/setup/setup.js';
import type { HitInput } from './building/frame-builder.js';
import { GAP_TIME_HISTOGRAM } from './building/known-gaps.js';
import { eudaqInput } from './eudaq/eudaq-input.js';
import type { TelescopeSetup } from './model.js';
import { mupixInput } from './mupix/mupix-input.js';
import { quietHitHistograms } from './building/quiet-hits.js';
import { timeReferenceHistograms } from './building/time-reference.js';

/** All that the telescope knows of the system that reads its planes. */
export interface TelescopeReadout {
  /** Whether its decoder gives hits a time or a trigger number. */
  timing: TelescopeSetup['timing'];
  /** Where the readout sets the sensors, and the planes' own settings do not. */
  sensorSettings?: Record<string, unknown>;
  /** Those that its input fills, beside the telescope's own. */
  histograms(): HistogramSpec[];
  input(histograms?: HistogramSet): HitInput;
}

/** The one place where the telescope chooses between readouts. */
export function readoutOf(setup: Setup): TelescopeReadout {
  const eudaq = eudaqDeviceOf(setup);
  if (eudaq)
    return {
      timing: eudaq.settings.triggerless ? 'triggerless' : 'triggered',
      sensorSettings: eudaq.settings,
      histograms: () => [],
      input: () => eudaqInput(eudaq, setup),
    };
  return {
    timing: 'triggerless',
    histograms: () => [...timeReferenceHistograms(setup), ...quietHitHistograms(setup), GAP_TIME_HISTOGRAM],
    input: (histograms) => mupixInput(setup, histograms),
  };
}
