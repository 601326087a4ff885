import type { Logger } from 'pino';
import type { AlarmCondition } from '../../../common/devices/devices.js';
import type { HistogramSpec } from '../../../common/histograms/histogram.js';
import type { DisplayedEvent } from '../../../common/runs/event-display.js';
import type { RunListing, RunRecord } from '../../../common/runs/runs.js';
import type { Histogram } from '../../campaign/store/histogram-table.js';
import type { RunStore } from '../../campaign/store/run-store.js';
import type { Catalogue } from '../catalogue.js';
import type { RawInventory, RebuildReport } from '../raw-inventory.js';
import type { RunTaker } from '../run-taker.js';
import { ALARMING_DELAY_MS, type OwnedDatabase } from '../storage-watch.js';

interface RunRecordsParts {
  catalogue: Catalogue;
  rawFiles: RawInventory;
  runs: RunTaker;
  writes: OwnedDatabase['writes'];
  log: Logger;
}

/** The campaign's runs as they are at this moment: also the one being taken, and those not yet written. */
export class RunRecords {
  constructor(private readonly parts: RunRecordsParts) {}

  /** Refuses a run that the campaign does not have. */
  get(run: number): RunRecord {
    return this.parts.catalogue.get(run);
  }

  /** Newest first. `readStored` reads the database on another thread. */
  async list(readStored: () => Promise<RunListing[]>): Promise<RunListing[]> {
    await this.compareRawFiles();
    return this.parts.catalogue.listWith(readStored);
  }

  /** Brings the rows that `searchStored` finds in the database up to date. */
  async search<Found extends { rows: { run: number }[] }>(searchStored: () => Promise<Found>): Promise<Found> {
    await this.compareRawFiles();
    const found = await searchStored();
    const unstored = new Map(this.parts.catalogue.unstoredRuns.map((listing) => [listing.run, listing]));
    return { ...found, rows: found.rows.map((row) => ({ ...row, ...unstored.get(row.run) })) };
  }

  during(fromMs: number, toMs: number): ReturnType<RunStore['during']> {
    return this.parts.catalogue.store.during(fromMs, toMs);
  }

  histogramSpecs(run: number): HistogramSpec[] {
    const { runs, catalogue } = this.parts;
    const live = runs.activeNumber === run ? runs.histograms : null;
    return live ? [...live.specs] : catalogue.store.histograms.specs(this.get(run).run);
  }

  async histogram(run: number, id: string): Promise<Histogram | undefined> {
    const { runs, catalogue } = this.parts;
    return runs.activeNumber === run ? runs.histograms?.find(id) : catalogue.store.histograms.find(run, id);
  }

  /** `readStored` reads the database on another thread. */
  async sampleEvents(run: number, readStored: () => Promise<DisplayedEvent[]>): Promise<DisplayedEvent[]> {
    const { runs } = this.parts;
    if (runs.activeNumber === run) return [...runs.sampleEvents];
    this.get(run);
    return readStored();
  }

  /** What to tell the user if `raw/` holds runs that the catalogue lacks; else null. */
  async uncatalogued(): Promise<AlarmCondition | null> {
    await this.compareRawFiles();
    return this.parts.rawFiles.alarmConditions.at(0) ?? null;
  }

  /** Enters the raw files that the catalogue lacks. */
  rebuild(): Promise<RebuildReport> {
    return this.parts.rawFiles.rebuild();
  }

  /** Brings the runs' flags and the alarm about uncatalogued files up to date. Never rejects. */
  async compareRawFiles(): Promise<void> {
    const { rawFiles, writes, log } = this.parts;
    await rawFiles.compare().catch((error: unknown) => log.warn({ err: error }, 'raw files not compared'));
    await writes.caughtUp(ALARMING_DELAY_MS);
  }
}
