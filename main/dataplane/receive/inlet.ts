import type { AlarmCondition } from '../../../common/devices/devices.js';

/** Where an inlet leaves what it receives. */
export interface Intake {
  /** `source` is an index into the link's sources. */
  take(bytes: Uint8Array, source: number): void;
  /** A packet of a run that has ended. */
  stray(source: number): void;
  /** How full the rings are, from 0 to 1. */
  fill(): { recording: number; analysis: number };
}

/** A link whose data come over connections. Unlike datagrams, they can be made to wait. */
export interface Inlet {
  readonly port: number;
  /** Received in the present run. */
  readonly events: number;
  begin(): void;
  end(): void;
  /** Of the present run, or of the last as it ended. */
  conditions(): AlarmCondition[];
}
