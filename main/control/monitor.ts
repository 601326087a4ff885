import { EventEmitter } from 'node:events';
import type { LogEntry } from '../../common/alarms/alarms.js';
import type { AlarmCondition } from '../../common/devices/devices.js';
import type { ProcedureProgress } from '../../common/runs/procedures.js';
import type { ControlSnapshot } from '../../common/runs/run-control.js';
import { modeOf } from '../../common/setup/setup.js';
import { RAMP_TRIPPED } from '../devices/device.js';
import type { Supervision } from './alarms/supervision.js';
import type { Catalogue } from './catalogue.js';
import { ClockWatch } from './clock-watch.js';
import type { ControlLock } from './control-lock.js';
import type { Detector } from './detector.js';
import type { Preflight } from './preflight.js';
import type { RunTaker } from './run-taker.js';
import type { SetupControl } from './setup-control.js';
import type { Transitions } from './transitions.js';

/** Writes to the operators' log. */
export type Announce = (level: LogEntry['level'], source: string, text: string) => void;

export interface Monitored {
  transitions: Transitions;
  setups: SetupControl;
  detector: Detector;
  runs: RunTaker;
  catalogue: Catalogue;
  preflight: Preflight;
  lock: ControlLock;
  supervision: Supervision;
  freeB: () => number | null;
  progress: () => ProcedureProgress | null;
  /** What parts other than the devices and the data path find wrong. */
  alarmConditions: () => AlarmCondition[];
}

/** Gathers what the screens show, and passes it by the watchdog. */
export class Monitor extends EventEmitter<{ change: [] }> {
  private readonly clock = new ClockWatch();
  private latest: ControlSnapshot | undefined;

  constructor(private readonly parts: Monitored) {
    super();
    // One listener per watching client.
    this.setMaxListeners(0);
  }

  get snapshot(): ControlSnapshot {
    return this.latest ?? this.look();
  }

  /** Whether anybody has asked for a snapshot yet. Until then, no setup needs to be open. */
  get hasLooked(): boolean {
    return this.latest !== undefined;
  }

  look(): ControlSnapshot {
    const { transitions, setups, detector, runs, catalogue, preflight, lock, supervision, freeB } = this.parts;
    const { state, error } = transitions;
    const { setup, version } = setups.current;
    const [atMs, devices, acquisition] = [Date.now(), detector.statuses, runs.status];
    const steadyMs = performance.now();
    const isTakingData = state === 'running';
    const { vitals, alarms } = supervision.observe({
      nowMs: atMs,
      steadyMs,
      setup,
      // A link that is only just being opened has not failed.
      devices: devices.filter(({ isConnected, linkError }) => isConnected || linkError !== null),
      acquisition: isTakingData ? acquisition : null,
      histograms: isTakingData ? runs.histograms : null,
      diskFreeB: freeB(),
      alarmConditions: [...this.errorAlarms(), ...this.clock.check(atMs, steadyMs), ...this.parts.alarmConditions()],
    });
    this.latest = {
      atMs,
      state,
      error,
      mode: modeOf(setup),
      setup: { name: setup.name, version },
      run: runs.current,
      lastRun: catalogue.lastRun,
      acquisition,
      devices,
      preflight: preflight.list(setup),
      vitals,
      alarms,
      holder: lock.holder,
      procedure: this.parts.progress(),
      faults: detector.faults,
    };
    this.emit('change');
    return this.latest;
  }

  private errorAlarms(): AlarmCondition[] {
    const { error } = this.parts.transitions;
    // A trip has an alarm of its own, whose remedy also leads out of the error state.
    if (error === null || (error.includes(RAMP_TRIPPED) && this.parts.detector.hasTripped)) return [];
    const remedy = 'Mend the cause, then reset. A reset changes no voltage.';
    return [{ code: 'run-control-error', severity: 'error', what: error, remedy }];
  }
}
