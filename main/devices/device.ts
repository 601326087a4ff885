import type { z } from 'zod';
import type { DeviceReport } from '../../common/devices/devices.js';
import type { DeviceSetup, Setup } from '../../common/setup/setup.js';
import type { Address, DataLink } from '../dataplane/data-link.js';
import type { DeviceTunings } from './tuning.js';

/** Marks the failure of a ramp that a trip has ended. Run control keeps only the text of an error. */
export const RAMP_TRIPPED = 'The ramp stopped: the supply';

export interface RunStart {
  run: number;
  /** Where the device is to send its data, if it has any. */
  dataPort: number | undefined;
}

/**
 * A driver. The framework owns the state machine, the timeouts and reconnection: it makes one call at a time to each
 * device, except that `poll` goes on during ramps. A call that throws an `InputError` refuses a setting; any other
 * error means that the link or the device has failed.
 */
export interface Device {
  /** Opens the link and reads the device's state. Changes nothing on it. */
  connect(): Promise<void>;
  /** Reads back; called about twice a second. If it throws, the framework disconnects and connects again. */
  poll(): Promise<DeviceReport>;
  /** Writes every setting and verifies it. Never changes a voltage. `dataPort` is given if its data link asks for it. */
  configure(setup: Setup, dataPort?: number): Promise<void>;
  /** Writes what differs from the last setup, also during a run. A powered supply starts to ramp to a new voltage. */
  apply(setup: Setup): Promise<void>;
  /** After a reconnection or a supply's power-up: checks the settings, and restores those that are safe to. True if any had been lost. */
  verify(): Promise<boolean>;
  /** Ramps to the working point. An abort holds the voltage where it is. */
  powerUp?(signal: AbortSignal): Promise<void>;
  /** Ramps down and switches off. Works without `configure`. */
  powerDown?(signal: AbortSignal): Promise<void>;
  /** The supplies are about to go down on command, so losing power is no fault until the next start. */
  expectPowerLoss?(): void;
  start?(run: RunStart): Promise<void>;
  /** Returns how many packets each of its sources has sent in the run. */
  stop?(): Promise<Record<string, number>>;
  /** Changes nothing on the device. */
  disconnect(): Promise<void>;
}

export interface DeviceKind<Schema extends z.ZodObject = z.ZodObject> {
  /** As written in setups: `keithley-2450`. */
  kind: string;
  title: string;
  /** Includes `host` and `port`, if it is reached over a network. */
  schema: Schema;
  /** Parameters beyond `schema`, declared by the file that the setting `fileKey` names. */
  furtherKeys?: { fileKey: string; shapeOf(text: string): z.ZodRawShape };
  /** Lower ones are configured, powered and started first, and stopped and switched off last. */
  order: number;
  /** A module for `loadDefault` that gives a `CreateEmulator`. Without one, it cannot be part of a simulated setup. */
  emulator?: string;
  /** Unsafe or contradictory settings, found before anything reaches the hardware. `key` is the schema's. */
  check?(device: DeviceSetup<z.output<Schema>>, setup: Setup): { key: string; problem: string; remedy: string }[];
  /** What its settings or files ask for that will have no effect. */
  notes?(device: DeviceSetup<z.output<Schema>>, setup: Setup): string[];
  dataLink?(device: DeviceSetup<z.output<Schema>>, setup: Setup): DataLink;
  /** Where a trigger's decisions are to be sent. */
  decisionAddress?(device: DeviceSetup<z.output<Schema>>): Address;
  /** The tunings that a setup with this device can run. */
  tunings?: DeviceTunings;
  create(device: DeviceSetup<z.output<Schema>>, setup: Setup): Device;
}
