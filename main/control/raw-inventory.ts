import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { AlarmCondition } from '../../common/devices/devices.js';
import { messageOf } from '../../common/text/errors.js';
import { counted, formatDateTime } from '../../common/text/format.js';
import { SerialQueue } from '../runtime/serial-queue.js';
import { modeOf } from '../../common/setup/setup.js';
import { Thread } from '../runtime/thread.js';
import { readRunHeader, type RunSummary } from '../formats/raw/read-run.js';
import type { recoverRawFile } from '../formats/raw/recover.js';
import { backupBeforeLoss } from '../campaign/store/backups.js';
import { rawFilesIn } from '../campaign/store/run-numbers.js';
import type { SetupStore } from '../campaign/store/setup-store.js';
import type { Catalogue } from './catalogue.js';
import { endingOf } from './run-endings.js';
import type { StorageWatch } from './storage-watch.js';
import { abortable } from '../runtime/waiting.js';

export interface RebuildReport {
  added: number[];
  skipped: { file: string; reason: string }[];
}

type RawFile = { run: number; file: string };

/** Keeps the table of runs true to `raw/`: flags the runs whose files have gone, and finds files without a run. */
export class RawInventory {
  /** As of the last comparison. */
  alarmConditions: AlarmCondition[] = [];
  private comparedFiles: string | undefined;
  private readonly queue = new SerialQueue();
  private isRebuilding = false;
  private readonly closing = new AbortController();

  constructor(
    private readonly catalogue: Catalogue,
    private readonly setups: SetupStore,
    private readonly storage: StorageWatch,
  ) {}

  /** Costs little unless `raw/` has changed. A rebuild is not waited for, since it ends with a comparison. */
  compare(): Promise<void> {
    return this.isRebuilding ? Promise.resolve() : this.queue.run(() => this.compareNow());
  }

  /** Only ever adds. A file that cannot be read is reported, and does not hold up the others. */
  rebuild(): Promise<RebuildReport> {
    return this.queue.run(async () => {
      const report: RebuildReport = { added: [], skipped: [] };
      const thread = new Thread<{ recoverRawFile: typeof recoverRawFile }>('main/control/recovery.worker.js');
      const { signal } = this.closing;
      this.isRebuilding = true;
      try {
        for (const raw of this.unknownOf(await rawFilesIn(this.catalogue.folder))) {
          try {
            signal.throwIfAborted();
            await abortable(this.enter(raw, await thread.call('recoverRawFile', this.pathOf(raw))), signal);
            report.added.push(raw.run);
          } catch (error) {
            report.skipped.push({ file: raw.file, reason: messageOf(error) });
          }
        }
      } finally {
        this.isRebuilding = false;
        await thread.terminate();
      }
      this.comparedFiles = undefined;
      await this.compareNow();
      return report;
    });
  }

  /** Cuts a rebuild short. The next one enters the rest. */
  async close(): Promise<void> {
    this.closing.abort(new Error('the engine was shut down'));
    await this.queue.whenIdle();
  }

  private async compareNow(): Promise<void> {
    const { store, folder } = this.catalogue;
    // A run that starts or ends meanwhile is left to the next comparison.
    const unsettled = this.catalogue.unstoredRuns.map(({ run }) => run);
    const newest = this.catalogue.lastRun?.number ?? 0;
    const files = await rawFilesIn(folder);
    const seen = JSON.stringify([newest, unsettled, files.map(({ run }) => run)]);
    if (seen === this.comparedFiles) return;
    await this.storage.look();
    if (this.storage.isMoved) return;
    const present = new Set(files.map(({ file }) => file));
    const stored = store.files();
    for (const { run, files: own, flags } of stored) {
      const isMissing = own.some((file) => !present.has(file));
      if (run > newest || unsettled.includes(run) || isMissing === flags.includes('raw-missing')) continue;
      store.saveFlags(run, isMissing ? [...flags, 'raw-missing'] : flags.filter((flag) => flag !== 'raw-missing'));
    }
    const unknown = this.unknownOf(files, stored);
    this.alarmConditions = (await this.holdsARun(unknown)) ? [this.uncatalogued(unknown.length)] : [];
    this.comparedFiles = seen;
  }

  private unknownOf(files: RawFile[], stored = this.catalogue.store.files()): RawFile[] {
    const known = new Set([...stored, ...this.catalogue.unstoredRuns].map(({ run }) => run));
    return files.filter(({ run }) => !known.has(run));
  }

  /** Files that a rebuild would only skip are no reason to ask for one. */
  private async holdsARun(files: RawFile[]): Promise<boolean> {
    for (const raw of files) {
      try {
        if (readRunHeader(this.pathOf(raw)).run === raw.run) return true;
      } catch {
        await nextTurn();
      }
    }
    return false;
  }

  private uncatalogued(files: number): AlarmCondition {
    const { folder } = this.catalogue;
    const backup = backupBeforeLoss(folder);
    const rebuild = `"beamdesk rebuild" to enter them`;
    return {
      code: 'raw-files-not-catalogued',
      severity: 'warning',
      what: `${counted(files, 'raw file')} in ${folder.raw} ${files === 1 ? 'is' : 'are'} missing from the campaign's database, which may have been lost.`,
      remedy: backup
        ? `The notes, tags and log up to ${formatDateTime(backup.atMs)} are in ${backup.path}. To get them back, run ` +
          `"beamdesk shutdown" and copy that file over ${folder.database}. Then run ${rebuild}.`
        : `Run ${rebuild}. Notes and tags come back only from a copy of the database, such as one in ${folder.backups}.`,
    };
  }

  private async enter({ run, file }: RawFile, summary: RunSummary | null): Promise<void> {
    if (!summary) throw new Error('it ends before its header does, and so holds no data');
    if (summary.run !== run) throw new Error(`it holds run ${summary.run}, against its name`);
    const { setup, startedAtMs, softwareVersion } = summary;
    const begun = this.catalogue.begin({
      run,
      mode: modeOf(setup),
      setupName: setup.name,
      setupVersion: await this.setups.versionOfRecorded(setup, run),
      startedAtMs: Math.round(startedAtMs),
      softwareVersion,
      files: [file],
    });
    this.catalogue.finish(run, endingOf(file, summary, 'rebuilt'));
    if (!(await begun)) throw new Error('the database did not take it');
  }

  private pathOf({ file }: RawFile): string {
    return join(this.catalogue.folder.root, file);
  }
}
