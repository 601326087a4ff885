import type { AlarmCondition } from '../../../common/devices/devices.js';

/** An alarm condition, with the planes and sources that it affects if those are not just its subject. */
export interface Finding extends AlarmCondition {
  affects?: string[];
}

export const affected = ({ affects, subject }: Finding): string[] => affects ?? (subject ? [subject] : []);

/** An alarm that is not raised while another one explains it. */
export interface Consequence {
  /** The codes of the alarms that explain it, in what they affect and in the run as a whole. */
  causes: readonly string[];
  /** How long it can outlast its cause, if not the usual time. */
  lingersMs?: number;
  /** How long it is held back, in case its cause is noticed later. */
  waitsMs?: number;
}

/** By alarm code. */
export type Consequences = Record<string, Consequence | undefined>;

/** The codes of the faults that keep a device's data from arriving. */
export const NO_DATA_CAUSES = ['link-lost', 'readout-stopped'];
