import type { AlarmCondition } from '../../../common/devices/devices.js';
import type { Address } from '../data-link.js';

/** Where an inlet leaves what it receives. */
export interface Intake {
  /** Copies one packet of the present run. `source` is an index into the link's sources. */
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

/** The default export of a link's inlet module. It rejects if it cannot use the address. */
export type OpenInlet<Options = unknown> = (address: Address, options: Options, intake: Intake) => Promise<Inlet>;
