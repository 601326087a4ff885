import type { ParameterValue } from '../parameters/parameters.js';
import type { Alarm } from '../trigger/trigger.js';

/** One parameter on its way to the hardware. Null: not yet, or not known. */
export interface ControlledValue {
  /** As in `ParameterInfo`. */
  path: string;
  unit?: string;
  /** What the setup asks for. */
  requested: ParameterValue | null;
  /** What was last written, after rounding to the hardware's steps. */
  applied: ParameterValue | null;
  readBack: ParameterValue | null;
  /** The device has no way to tell what it holds. */
  isWriteOnly?: boolean;
  /** The raw register value, for DACs. */
  code?: number;
}

/** A measurement. Every one is trended and stored. */
export interface Reading {
  /** `hv.current`, `plane0.hit_rate`, `readout.coincidence_rate`. */
  path: string;
  title: string;
  unit: string;
  value: number | null;
  /** What it measures, for views and alarms that gather readings across devices. */
  role?: 'bias' | 'leakage' | 'hit-rate' | 'singles-rate' | 'coincidence-rate' | 'temperature' | 'position';
  /** The planes that it is about. */
  planes?: string[];
  /** It sums up the present or last run, and so says nothing about the time between runs. */
  isOfRun?: boolean;
}

/** A reading with the device that made it. */
export interface DeviceReading extends Reading {
  device: string;
  deviceKind: string;
}

/** Something wrong that holds now. It is an alarm for as long as it is reported. */
export type AlarmCondition = Omit<Alarm, 'sinceMs'> & {
  /** The plane, device or source that it is about; with `code`, it identifies the alarm. */
  subject?: string;
  /** For a fault that can end and return between two polls: a new number makes it a new alarm. */
  occurrence?: number;
};

/** A line of a device's own log. */
export interface DeviceMessage {
  level: 'info' | 'warning' | 'error';
  source: string;
  text: string;
}

/** What a driver knows, as of its last poll. */
export interface DeviceReport {
  /** The instrument's own name for itself. */
  identity: string | null;
  /** Of a device with a state machine of its own. */
  state?: string;
  values: ControlledValue[];
  readings: Reading[];
  conditions: AlarmCondition[];
  /** Reasons why a run should not start, each with its remedy. */
  objections: string[];
  ramp?: { fromV: number; toV: number; atV: number };
  /** Devices that are driven through this one. They are listed after it, like any other. */
  parts?: DeviceStatus[];
  /** Since the last poll; they go to the operators' log. */
  messages?: DeviceMessage[];
}

export interface DeviceStatus extends Omit<DeviceReport, 'parts' | 'messages'> {
  name: string;
  kind: string;
  /** The device of the setup that it is driven through. */
  partOf?: string;
  isConnected: boolean;
  /** Why not. */
  linkError: string | null;
  /** When the report was read, in milliseconds since 1970. */
  polledAtMs: number | null;
}

/** A device that is out of reach measures nothing, whatever it reported last. */
export function readingsOf(devices: readonly DeviceStatus[]): DeviceReading[] {
  return devices.flatMap(({ name, kind, isConnected, readings }) =>
    isConnected ? readings.map((reading) => ({ ...reading, device: name, deviceKind: kind })) : [],
  );
}
