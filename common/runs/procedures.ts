/** What a scan or a tuning is doing with the detector. */
export const PHASES = {
  setting: 'Setting',
  'powering-up': 'Powering up',
  verifying: 'Ramping and verifying',
  settling: 'Settling',
  collecting: 'Collecting',
  'waiting-for-beam': 'Waiting for beam',
  draining: 'Draining',
  fitting: 'Fitting',
  restoring: 'Restoring settings',
} as const;
export type Phase = keyof typeof PHASES;

/** The scan or tuning that has the detector, or the scan that holds up the queue. */
export interface ProcedureProgress {
  kind: 'scan' | 'tuning';
  id: number;
  title: string;
  status: 'running' | 'paused' | 'halted' | 'interrupted';
  /** Null unless it is running. */
  phase: Phase | null;
  /** `Point 3 of 11`. */
  step: string;
  /** 0 to 1. */
  progress: number;
  /** Null where it cannot be told yet. */
  leftS: number | null;
}
