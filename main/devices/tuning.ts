import type { DeviceStatus } from '../../common/devices/devices.js';
import type { HistogramSet } from '../../common/histograms/histogram.js';
import type { Phase } from '../../common/runs/procedures.js';
import type { RequestOf, TuningKind, TuningResult } from '../../common/procedures/tuning.js';
import type { Chip } from '../../common/setup/chip.js';
import type { ParameterChange, PlaneSetup, Setup } from '../../common/setup/setup.js';
import type { Device } from './device.js';

/** Lets a tuning try out its request before anything is changed. Each method throws to refuse. */
export interface TuningCheck {
  readonly setup: Setup;
  /** Without a name, the device under test, or else the first plane. */
  plane(name?: string): PlaneSetup;
  refuseIfInvalid(change: ParameterChange): void;
  /** Also refuses a parameter that the expert lock protects. */
  refuseIfLocked(change: ParameterChange): void;
}

/** A run of a tuning, while it takes data. */
export interface TuningRun {
  /** Waits a moment. Throws if the run has ended, or a device has a fault. */
  watch(): Promise<void>;
  /** Records a setting that was written to a driver, past the setup. */
  noteSetting(path: string, from: string, to: string): void;
}

/** A run of a tuning that has lost no packet. */
export interface TakenRun {
  rawPath: string;
  histograms: HistogramSet;
}

/** What run control does for one tuning. Whatever the tuning changes is taken back afterwards, however it ends. */
export interface TuningSession {
  readonly signal: AbortSignal;
  /** All three with the changes made so far. `plane` and `chip` are those that the tuning's `check` returned. */
  readonly setup: Setup;
  readonly plane: PlaneSetup;
  readonly chip: Chip;
  readonly statuses: readonly DeviceStatus[];

  phase: Phase;
  /** 0 to 1. */
  readonly progress: number;
  /** The next step, which takes the progress up to `to`. */
  begin(step: string, to: number): void;
  advance(shareOfStep: number): void;
  /** Shows a result while it grows, and keeps it if the tuning ends early. */
  show(result: TuningResult): void;
  /** Stored with the result: hits by pixel, then by step. */
  responses: Uint16Array | undefined;
  /** Set it if going back to the working point would be wrong or unsafe. */
  endsSwitchedOff: boolean;

  /** Makes a setup version, with these trims for the plane if they are given. */
  change(changes: readonly ParameterChange[], trims?: number[]): Promise<void>;
  /** Writes to the drivers alone, so that the setup keeps its values whatever happens. */
  writeToDevices(changes: readonly ParameterChange[]): Promise<void>;
  /** Has all data recorded, and switches an emulated beam off. */
  prepareWithoutBeam(): Promise<void>;
  /** Changes no voltage. */
  configure(): Promise<void>;
  /** Configures, and switches the supplies on if the user has allowed it. */
  powerUp(): Promise<void>;
  /** Waits until no supply moves and then for `settleS`, and reads all devices. */
  settle(settleS: number): Promise<void>;
  /** Works with the first driver of this class, in turn with the framework's own calls. */
  use<Driver extends Device, Result>(
    driver: abstract new (...parts: never[]) => Driver,
    action: string,
    work: (device: Driver) => Promise<Result>,
  ): Promise<Result>;
  /** The run lasts for as long as `collect` works. One that has lost packets is taken once more. */
  takeRun(collect: (run: TuningRun) => Promise<void>): Promise<TakenRun>;
  takeTimedRun(durationS: number): Promise<TakenRun>;
}

export interface DeviceTuning<Kind extends TuningKind = TuningKind> {
  /** Refuses what would fail halfway. Returns the plane that the request is about. */
  check(request: RequestOf<Kind>, check: TuningCheck): PlaneSetup | null;
  measure(request: RequestOf<Kind>, session: TuningSession): Promise<TuningResult>;
}

/** The requests that a kind of device serves. */
export type DeviceTunings = { [Kind in TuningKind]?: DeviceTuning<Kind> };
