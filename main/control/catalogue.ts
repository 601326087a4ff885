import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, sentences } from '../../common/errors.js';
import { flagsOf, type RunEndReason, type RunFlag, type RunListing, type RunRecord } from '../../common/runs.js';
import type { RunSummary } from '../formats/raw/read-run.js';
import { recoverRawFile } from '../formats/raw/recover.js';
import type { CampaignFolder } from '../store/campaign-folder.js';
import type { PackedHistograms } from '../store/histogram-table.js';
import { rawFilesIn, reserveRunNumber } from '../store/run-numbers.js';
import { countsOf, type RunBeginning, type RunEnding, type RunStore } from '../store/run-store.js';
import type { SetupStore } from '../store/setup-store.js';
import type { Announce } from './monitor.js';
import { Refusal } from './refusal.js';

export interface RebuildReport {
  added: number[];
  skipped: { file: string; reason: string }[];
}

const NO_COUNTS = { bytes: null, packets: null, lostPackets: null, events: null, tracks: null };

/** For a run of which nothing can be read. */
export function emptyEnding(status: RunEnding['status'], endReason: RunEndReason, problem: string): RunEnding {
  const nothing = { files: [], flags: [], runEvents: [], acquisition: null, ...NO_COUNTS };
  return { status, endReason, problem, endedAtMs: null, ...nothing };
}

function endingOf(file: string, summary: RunSummary, ...flags: RunFlag[]): RunEnding {
  const { status, endedAtMs, events, reason, problems } = summary;
  // The last accounts of an interrupted run are older than its last packets.
  const acquisition = status === 'interrupted' ? null : summary.final;
  return {
    status,
    endedAtMs: Math.round(endedAtMs),
    endReason: (reason as RunEndReason | null) ?? 'crash',
    problem: sentences(...(status === 'interrupted' ? ['The run was never closed.'] : []), ...problems) || null,
    files: [file],
    flags: [...flagsOf(events), ...flags],
    runEvents: events,
    acquisition,
    ...(acquisition ? countsOf(acquisition) : NO_COUNTS),
    bytes: summary.sizeB,
  };
}

/** Keeps the table of runs true to the raw files, through crashes and a database that cannot be written. */
export class Catalogue {
  private readonly unstored = new Map<number, { ending: RunEnding; histograms: PackedHistograms }>();

  constructor(
    readonly store: RunStore,
    private readonly setups: SetupStore,
    readonly folder: CampaignFolder,
    private readonly announce: Announce,
  ) {}

  get unstoredRuns(): number[] {
    return [...this.unstored.keys()];
  }

  reserveNumber(): number {
    return reserveRunNumber(this.folder, this.store.highestNumber());
  }

  /** Never throws: what cannot be written waits for `catchUp`, or is read from the raw file at the next start. */
  finish(run: number, ending: RunEnding, histograms: PackedHistograms = []): void {
    this.unstored.set(run, { ending, histograms });
    this.catchUp();
  }

  catchUp(): void {
    for (const [run, { ending, histograms }] of this.unstored) {
      try {
        this.store.finish(run, ending, histograms);
        this.unstored.delete(run);
      } catch {
        return;
      }
    }
  }

  list(): RunListing[] {
    return this.store.list().map((listing) => {
      const ending: Partial<RunEnding> = { ...this.unstored.get(listing.run)?.ending };
      delete ending.acquisition;
      delete ending.runEvents;
      return { ...listing, ...ending };
    });
  }

  get(run: number): RunRecord {
    const record = this.store.get(run);
    if (!record) throw new Refusal('not-found', `This campaign has no run ${run}. "beamdesk runs" lists them.`);
    return { ...record, ...this.unstored.get(run)?.ending };
  }

  /** Closes the runs that a dead engine left open. Call it before any run starts. */
  recover(): void {
    for (const run of this.store.unfinished()) {
      const { files, runEvents, flags } = this.get(run);
      const path = join(this.folder.root, files[0]);
      let ending = { ...emptyEnding('interrupted', 'crash', 'The engine died as the run started.'), runEvents, flags };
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

  /** Only ever adds. A file that cannot be read is reported, and does not hold up the others. */
  rebuild(): RebuildReport {
    const report: RebuildReport = { added: [], skipped: [] };
    const known = new Set(this.store.list().map(({ run }) => run));
    for (const { run, file } of rawFilesIn(this.folder).filter(({ run }) => !known.has(run))) {
      try {
        const summary = recoverRawFile(join(this.folder.root, file));
        if (!summary) throw new Error('it ends before its header does, and so holds no data');
        if (summary.run !== run) throw new Error(`it holds run ${summary.run}, against its name`);
        this.store.begin(this.beginningOf(file, summary));
        this.finish(run, endingOf(file, summary, 'rebuilt'));
        report.added.push(run);
      } catch (error) {
        report.skipped.push({ file, reason: messageOf(error) });
      }
    }
    return report;
  }

  private beginningOf(file: string, { run, setup, startedAtMs, softwareVersion }: RunSummary): RunBeginning {
    return {
      run,
      mode: setup.simulation ? 'SIMULATION' : 'LIVE',
      setupName: setup.name,
      setupVersion: this.setups.versionOfRecorded(setup, run),
      startedAtMs: Math.round(startedAtMs),
      softwareVersion,
      files: [file],
    };
  }
}
