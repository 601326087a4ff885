import type { AcquisitionStatus, RunEvent, RunStatus } from '../../../common/runs/acquisition.js';
import type { Setup } from '../../../common/setup/setup.js';

/** Of the format in docs/raw-files.md. */
export const RAW_FORMAT_VERSION = 1;

export interface RunHeader {
  formatVersion: number;
  run: number;
  /** Milliseconds since 1970. Arrival times count from here. */
  startedAtMs: number;
  softwareVersion: string;
  campaignId?: string;
  /** By the number that packets carry in the file. */
  links: { device: string; format: string; sources: string[] }[];
  /** As at the start. */
  setup: Setup;
}

export interface RunEnd {
  endedAtMs: number;
  status: Extract<RunStatus, 'complete' | 'incomplete'>;
  reason: string;
  problems: string[];
  final: AcquisitionStatus;
}

/** Everything in a raw file but its packets. */
export type RunRecord =
  | ({ kind: 'header' } & RunHeader)
  | { kind: 'event'; event: RunEvent }
  /** Changes are numbered from 1. */
  | { kind: 'setup'; change: number; arrivalMs: number; setup: Setup }
  /** The reconstruction used that change from this event on. */
  | { kind: 'swap'; change: number; atEvent: number }
  | { kind: 'accounts'; accounts: AcquisitionStatus }
  | ({ kind: 'end' } & RunEnd);

/** Triggered recording stores frames as hit packets, under link numbers of their own. */
export const TRIGGERED_LINK = 0xff00;
export const UNBIASED_LINK = 0xff01;

export interface RawPacket {
  /** Starts on an 8-byte boundary. */
  bytes: Uint8Array;
  link: number;
  /** Since the start of the run. */
  arrivalMs: number;
}
