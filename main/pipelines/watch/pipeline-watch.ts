import type { PlaneHealth } from '../../../common/alarms/alarms.js';
import type { AlarmCondition, DeviceStatus } from '../../../common/devices/devices.js';
import type { HistogramSet } from '../../../common/histograms/histogram.js';
import type { Setup } from '../../../common/setup/setup.js';
import type { Consequences, Finding } from './finding.js';
import type { History } from './history.js';
import type { BeamCounter, ParticleCount } from './particle-count.js';

/** The run being taken, at one moment. */
export interface WatchedRun {
  setup: Setup;
  devices: DeviceStatus[];
  /** Of its counters. `history.now` is this moment. */
  history: History;
  particles: ParticleCount;
  histograms: HistogramSet | null;
}

/** What the watchdog has concluded at one moment. */
export interface Verdict {
  /** The alarms that hold, without those that another one explains. */
  findings: Finding[];
  /** What to say of a plane that has no alarm. */
  calm: 'ok' | 'no run' | 'no link' | 'no beam';
  /** Only during a run. */
  history: History | undefined;
}

/**
 * A pipeline's own alarm rules. The watchdog calls them two to five times a second, on run control's thread. One watch
 * serves run after run, so that it can compare a run with those before.
 */
export interface PipelineWatch {
  /** By the code of each of its alarms that other faults can cause. */
  consequences?: Consequences;
  /** Without it, each event counts as one particle. */
  beamCounter?(setup: Setup): BeamCounter;
  beginRun?(): void;
  /** What is wrong with the run now. `known` is what the devices and run control have reported. */
  check(run: WatchedRun, known: Finding[]): AlarmCondition[];
  /** For the planes' tiles, also between runs. */
  planeHealth?(setup: Setup, verdict: Verdict): PlaneHealth[];
}
