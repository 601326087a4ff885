import type { AcquisitionStatus } from '../../../common/runs/acquisition.js';
import type { AlarmCondition, DeviceStatus } from '../../../common/devices/devices.js';
import type { HistogramSet } from '../../../common/histograms/histogram.js';
import type { Setup } from '../../../common/setup/setup.js';

/** The whole DAQ at one moment. */
export interface Observation {
  /** Milliseconds since 1970. */
  nowMs: number;
  /** A clock that nobody sets, such as `performance.now()`. Windows and rates go by it; without it, by `nowMs`. */
  steadyMs?: number;
  setup: Setup | null;
  devices: DeviceStatus[];
  /** Both only while a run is taking data. */
  acquisition: AcquisitionStatus | null;
  histograms: HistogramSet | null;
  diskFreeB: number | null;
  /** Run control's own, such as the error that ended the last run. */
  alarmConditions?: AlarmCondition[];
}
