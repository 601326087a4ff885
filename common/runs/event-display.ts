/** A recent event, for displays. `kind` is its pipeline's, which declares the rest. Plain JSON. */
export interface DisplayedEvent {
  kind: string;
}

/** How many events a run or an analysis keeps for its display. */
export const MAX_SAMPLE_EVENTS = 8;
