import type { LogEntry, TrendSeries } from '../../../common/alarms/alarms.js';
import type { LogbookStore } from '../../campaign/store/logbook-store.js';
import type { Supervision } from '../alarms/supervision.js';
import type { Catalogue } from '../catalogue.js';
import { Refusal } from '../refusal.js';
import type { RunTaker } from '../run-taker.js';

interface NewNote {
  text: string;
  /** Left out, the note is about the run being taken, if any. Null: about no run. */
  run?: number | null;
  /** Ids from `addPlot`. */
  plots: number[];
}

/** What anybody on shift may record without holding control: notes, hand-overs and the handling of alarms. */
export class ShiftLog {
  constructor(
    private readonly supervision: Supervision,
    private readonly logbook: LogbookStore,
    private readonly catalogue: Catalogue,
    private readonly runs: RunTaker,
  ) {}

  /** Writes to the operators' log. */
  log(level: LogEntry['level'], source: string, text: string, run: number | null = null): void {
    this.supervision.log.add(level, source, text, run);
  }

  acknowledgeAlarms(ids: readonly number[], by: string): void {
    for (const id of ids) this.supervision.alarms.acknowledge(id, by, Date.now());
  }

  shelveAlarm(id: number, by: string, durationS: number): void {
    this.supervision.alarms.shelve(id, by, 1000 * durationS, Date.now());
  }

  trendSeries(): TrendSeries[] {
    return this.supervision.trends.series();
  }

  /** Returns its id. */
  addNote(author: string, { text, run, plots }: NewNote): number {
    const about = run === undefined ? this.runs.activeNumber : run && this.catalogue.get(run).run;
    return this.logbook.add({ atMs: Date.now(), author, text, run: about, handedTo: null }, plots);
  }

  /** Returns its id. */
  addPlot(title: string, png: Buffer): number {
    return this.logbook.addPlot(title, png);
  }

  plot(id: number): Buffer {
    const png = this.logbook.plot(id);
    if (!png) throw new Refusal('not-found', `The logbook has no plot ${id}.`);
    return png;
  }

  /** Ends the shift, at the time that it returns. */
  handOver(author: string, to: string, plan: string): { atMs: number } {
    const atMs = Date.now();
    this.logbook.add({ atMs, author, text: plan, run: null, handedTo: to });
    this.log('info', author, `Handed the shift over to ${to}`);
    return { atMs };
  }
}
