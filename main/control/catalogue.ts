import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { RunEvent } from '../../common/runs/acquisition.js';
import type { AlarmCondition } from '../../common/devices/devices.js';
import type { DisplayedEvent } from '../../common/runs/event-display.js';
import { messageOf } from '../../common/text/errors.js';
import { counted } from '../../common/text/format.js';
import type { LastRun } from '../../common/runs/run-control.js';
import { flagsOf, type RunListing, type RunRecord } from '../../common/runs/runs.js';
import { recoverRawFile } from '../formats/raw/recover.js';
import type { CampaignFolder } from '../campaign/store/campaign-folder.js';
import type { PackedHistograms } from '../campaign/store/histogram-table.js';
import { reserveRunNumber } from '../campaign/store/run-numbers.js';
import type { RunBeginning, RunEnding, RunStore } from '../campaign/store/run-store.js';
import type { Announce } from './monitor.js';
import { Refusal } from './refusal.js';
import { emptyEnding, endingOf } from './run-endings.js';

function listingOf(record: RunRecord): RunListing {
  const listing: Partial<RunRecord> = { ...record };
  delete listing.acquisition;
  delete listing.runEvents;
  delete listing.readings;
  delete listing.softwareVersion;
  return listing as RunListing;
}

/** Of two entries for one run, that of the later list holds. */
function newestFirst(...lists: RunListing[][]): RunListing[] {
  return [...new Map(lists.flat().map((listing) => [listing.run, listing])).values()].sort((a, b) => b.run - a.run);
}

/** The table of runs as run control sees it: right at once, also while the database cannot be written. */
export class Catalogue {
  /** Since this engine started. */
  hasBeenSafe = false;
  /** The campaign's run with the highest number, whichever engine took it. */
  private newest: RunListing | undefined;
  /** Until their ends are stored, these are answered from memory. */
  private readonly unstored = new Map<number, RunRecord>();

  constructor(
    readonly store: RunStore,
    readonly folder: CampaignFolder,
    private readonly announce: Announce,
  ) {
    this.newest = store.get(store.highestNumber());
  }

  get lastRun(): LastRun | null {
    return this.newest ? { number: this.newest.run, status: this.newest.status } : null;
  }

  /** The runs that the database does not show as they are: the one being taken, and ends that wait to be written. */
  get unstoredRuns(): RunListing[] {
    return [...this.unstored.values()].map(listingOf);
  }

  /** Holds until the next run or ramp-down, so that it is seen also if a command's engine was the one to close the run. */
  get alarmConditions(): AlarmCondition[] {
    const { newest } = this;
    if (newest?.status !== 'interrupted' || newest.flags.includes('rebuilt') || this.hasBeenSafe) return [];
    const data = newest.files.length > 0 ? 'Its data up to the last second are kept.' : 'It had recorded nothing yet.';
    return [
      {
        code: 'run-interrupted',
        subject: `run ${newest.run}`,
        severity: 'error',
        what: `The engine died during run ${newest.run}, and no run has been taken since. ${data}`,
        remedy: 'The supplies may still be on. Take data again, or ramp down. The cause may be in engine-errors.log.',
      },
    ];
  }

  /** For while the database is behind. One alarm tells of them all, by the first. */
  get unwrittenEnds(): AlarmCondition[] {
    const runs = [...this.unstored.values()].filter(({ status }) => status !== 'running').map(({ run }) => run);
    if (runs.length === 0) return [];
    const later = runs.length > 1 ? `, and ${counted(runs.length - 1, 'later run')},` : '';
    return [
      {
        code: 'run-not-catalogued',
        subject: `run ${runs[0]}`,
        severity: 'warning',
        what: `The end of run ${runs[0]}${later} could not be written to the database yet. The data are in raw/.`,
        remedy: 'Mend what the alarm about the database or its folder names. The engine keeps trying.',
      },
    ];
  }

  reserveNumber(): Promise<number> {
    return reserveRunNumber(this.folder, this.newest?.run ?? 0);
  }

  begin(beginning: RunBeginning): Promise<boolean> {
    this.keep({ ...emptyEnding('running', null, null), ...beginning });
    return this.store.begin(beginning);
  }

  /** Takes all of the run's events so far. */
  saveEvents(run: number, events: readonly RunEvent[]): void {
    const flags = flagsOf(events);
    this.keep({ ...this.get(run), runEvents: [...events], flags });
    this.store.saveEvents(run, events, flags);
  }

  /** What is never written is read from the raw file at the engine's next start. */
  finish(
    run: number,
    ending: RunEnding,
    histograms: PackedHistograms = [],
    sampleEvents: readonly DisplayedEvent[] = [],
  ): void {
    this.keep({ ...this.get(run), ...ending });
    void this.store.finish(run, ending, histograms, sampleEvents).then(() => this.unstored.delete(run));
  }

  /** Newest first. */
  list(): RunListing[] {
    return newestFirst(this.store.list(), this.unstoredRuns);
  }

  /** The same, with the database read elsewhere: a large campaign takes too long for this thread. */
  async listWith(readStored: () => Promise<RunListing[]>): Promise<RunListing[]> {
    // A run's end may be stored, and so be forgotten here, just after it was read.
    const before = this.unstoredRuns;
    return newestFirst(await readStored(), before, this.unstoredRuns);
  }

  get(run: number): RunRecord {
    const record = this.unstored.get(run) ?? this.store.get(run);
    if (!record) throw new Refusal('not-found', `This campaign has no run ${run}. "beamdesk runs" lists them.`);
    return record;
  }

  /** Closes the runs that a dead engine left open. Call it before any run starts. */
  recover(): void {
    for (const run of this.store.unfinished()) {
      const { files, runEvents, flags } = this.get(run);
      const path = join(this.folder.root, files[0]);
      const problem = 'The engine died, and the run has no raw file.';
      let ending = { ...emptyEnding('interrupted', 'crash', problem), runEvents, flags };
      try {
        const summary = existsSync(path) ? recoverRawFile(path) : null;
        if (summary) ending = endingOf(files[0], summary);
      } catch (error) {
        ending = { ...ending, files, problem: `The raw file could not be recovered: ${messageOf(error)}` };
      }
      this.finish(run, ending);
      this.announce('warning', 'engine', `Run ${run} had been left open, and is now marked ${ending.status}`);
    }
  }

  private keep(record: RunRecord): void {
    this.unstored.set(record.run, record);
    if (record.run >= (this.newest?.run ?? 0)) this.newest = record;
  }
}
