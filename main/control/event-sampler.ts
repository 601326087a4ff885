import { isDeepStrictEqual } from 'node:util';
import { type DisplayedEvent, MAX_SAMPLE_EVENTS } from '../../common/runs/event-display.js';
import { settlesWithin } from '../runtime/thread.js';

/** The reconstruction has no new event to display more often than this. */
const FIRST_PERIOD_S = 0.5;
/** A reconstruction that hangs must not hold up the end of its run. */
const LAST_WAIT_MS = 1000;

/** Keeps a few of a run's displayed events, spread over its whole length: the longer it lasts, the less often it asks. */
export class EventSampler {
  /** Oldest first. */
  events: readonly DisplayedEvent[] = [];
  private periodS = FIRST_PERIOD_S;
  private dueAtS = 0;
  private asking: Promise<void> | undefined;

  constructor(private readonly recentEvent: () => Promise<DisplayedEvent | null>) {}

  /** Call it often, with the time for which the run has taken data. */
  sampleIfDue(takenS: number): void {
    if (takenS < this.dueAtS || this.asking) return;
    this.dueAtS = takenS + FIRST_PERIOD_S;
    this.asking = this.recentEvent().then((event) => {
      this.asking = undefined;
      // Without a new event, as between spills, it soon asks again.
      if (!this.isNew(event)) return;
      this.events = [...this.events, event];
      if (this.events.length > MAX_SAMPLE_EVENTS) {
        this.events = this.events.filter((_, position) => position % 2 === 0);
        this.periodS *= 2;
      }
      this.dueAtS = takenS + this.periodS;
    });
  }

  /** Ends with the event that the live display shows last, so that even the shortest run has one. */
  async finish(): Promise<readonly DisplayedEvent[]> {
    const asked = Promise.resolve(this.asking).then(() => this.recentEvent());
    const event = (await settlesWithin(asked, LAST_WAIT_MS)) ? await asked : null;
    if (this.isNew(event)) this.events = [...this.events.slice(0, MAX_SAMPLE_EVENTS - 1), event];
    return this.events;
  }

  private isNew(event: DisplayedEvent | null): event is DisplayedEvent {
    return event !== null && !isDeepStrictEqual(event, this.events.at(-1));
  }
}
