/** A part of a run in which one offset brings a plane's hits into step. */
export interface Stretch {
  /** In the plane's own trigger numbers or times. `to` is not part of it. Null at the run's ends. */
  from: number | null;
  to: number | null;
  /** To be added to those numbers or times; null if the hits correlate under no offset. */
  offset: number | null;
}

/** A plane whose hit positions show that it is out of step, at least for a part of the run. */
export interface OutOfStep {
  plane: string;
  /** The plane with whose hits they were correlated. */
  against: string;
  unit: 'trigger' | 'ns';
  stretches: Stretch[];
  isCorrected: boolean;
}

/** The names of those that have not been corrected. */
export const planesOutOfStep = (findings: OutOfStep[] = []): string[] =>
  findings.flatMap(({ plane, isCorrected }) => (isCorrected ? [] : plane));
