import { z } from 'zod';
import type { DeviceReading } from '../devices/devices.js';
import type { AcquisitionStatus, RunEvent, RunStatus } from './acquisition.js';
import { isSampled } from './sampling.js';
import { runSettingsSchema } from '../setup/setup.js';
import type { AlignmentReport } from '../planes/alignment.js';

/** For one run, in place of the setup's. */
export const runLimitsSchema = runSettingsSchema
  .pick({ maxDurationS: true, maxEvents: true, maxSizeB: true })
  .extend({ rollOver: z.boolean().optional() });
export type RunLimits = z.output<typeof runLimitsSchema>;

export type RunEndReason =
  'hand' | 'time' | 'events' | 'size' | 'procedure' | 'ramp-down' | 'shutdown' | 'fault' | 'crash';

export type RunFlag =
  'settings-changed' | 'link-gap' | 'supply-trip' | 'alignment-changed' | 'rebuilt' | 'raw-missing' | 'sampled';

const EVENT_FLAGS: Record<RunEvent['kind'], RunFlag> = {
  setting: 'settings-changed',
  'link-lost': 'link-gap',
  'link-restored': 'link-gap',
  'supply-trip': 'supply-trip',
  alignment: 'alignment-changed',
};

export function flagsOf(events: readonly RunEvent[], acquisition?: AcquisitionStatus | null): RunFlag[] {
  const flags = [...new Set(events.map(({ kind }) => EVENT_FLAGS[kind]))];
  return acquisition && isSampled(acquisition) ? [...flags, 'sampled'] : flags;
}

/** A row of the run table. Counts are null where they are not known. */
export interface RunListing {
  run: number;
  status: RunStatus;
  mode: 'LIVE' | 'SIMULATION';
  setupName: string;
  /** The version at the start of the run. */
  setupVersion: number;
  startedAtMs: number;
  endedAtMs: number | null;
  endReason: RunEndReason | null;
  /** Why the run is not complete. */
  problem: string | null;
  flags: RunFlag[];
  /** Relative to the campaign folder, with forward slashes. */
  files: string[];
  bytes: number | null;
  packets: number | null;
  lostPackets: number | null;
  /** In all of the data. Of a `sampled` run it may be an estimate. */
  events: number | null;
  /** Found online: of a `sampled` run, in the sample alone. */
  tracks: number | null;
}

export interface RunRecord extends RunListing {
  softwareVersion: string;
  /** Null unless the run was stopped in good order. */
  acquisition: AcquisitionStatus | null;
  runEvents: RunEvent[];
  /** The devices' read-backs as the run ended. Absent if the engine died, and in the runs of version 0.1. */
  readings?: DeviceReading[];
}

export interface SetupVersion {
  version: number;
  name: string;
  createdAtMs: number;
  author: string;
  /** What made it: `opened mupix-desy`, `dut.threshold = 0.72V`. */
  note: string;
}

/** Only a converged fit has constants to use; failed ones are kept for the record. */
export interface AlignmentVersion {
  version: number;
  createdAtMs: number;
  author: string;
  setupName: string;
  /** Whose data it was fitted to. */
  run: number | null;
  report: AlignmentReport;
}
