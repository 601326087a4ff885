import type { Logger } from 'pino';
import { AcceptanceStore } from '../campaign/store/acceptance-store.js';
import { Backups } from '../campaign/store/backups.js';
import type { CampaignFolder } from '../campaign/store/campaign-folder.js';
import { DraftStore } from '../campaign/store/draft-store.js';
import { LogbookStore } from '../campaign/store/logbook-store.js';
import { RunStore } from '../campaign/store/run-store.js';
import { ScanStore } from '../campaign/store/scan-store.js';
import { SetupStore } from '../campaign/store/setup-store.js';
import { TuningStore } from '../campaign/store/tuning-store.js';
import { Supervision } from './alarms/supervision.js';
import { Aligner } from './alignment/aligner.js';
import { Catalogue } from './catalogue.js';
import { ClearedPlots } from './cleared-plots.js';
import { ControlLock } from './control-lock.js';
import { Detector, type DetectorOptions, needsEmulators } from './detector.js';
import { Drafts } from './editing/drafts.js';
import { Editing } from './services/editing.js';
import { ExpertLock } from './editing/expert-lock.js';
import { Masks } from './editing/masks.js';
import { type Announce, Monitor } from './monitor.js';
import { Preflight } from './preflight.js';
import { Sequencer } from './procedures/sequencer.js';
import { RawInventory } from './raw-inventory.js';
import { RunControl } from './run-control.js';
import { RunTaker } from './run-taker.js';
import { Scans } from './scans/scans.js';
import { LiveView } from './services/live-view.js';
import { Operation } from './services/operation.js';
import { RunRecords } from './services/run-records.js';
import type { Services } from './services/services.js';
import { SetupVersions } from './services/setup-versions.js';
import { ShiftLog } from './services/shift-log.js';
import { SetupControl } from './setup-control.js';
import { ALARMING_DELAY_MS, type OwnedDatabase, StorageWatch } from './storage-watch.js';
import { Transitions } from './transitions.js';
import { Tunings } from './tuning/tunings.js';

const LOOK_PERIOD_MS = 250;
const STORAGE_PERIOD_MS = 500;
const FILE_CHECK_PERIOD_MS = 5000;
/** At a shutdown. A series of short commands must not push all older copies out. */
const LAST_BACKUP_AFTER_MS = 300_000;

export interface DaqOptions extends DetectorOptions {
  /** Free bytes on the campaign's disk; tests give their own. */
  freeB?: () => number | null;
}

/** Puts run control together, and does its periodic work. One per campaign. */
export class Daq {
  readonly services: Services;
  private readonly supervision: Supervision;
  private readonly setupStore: SetupStore;
  private readonly storage: StorageWatch;
  private readonly rawFiles: RawInventory;
  private readonly detector: Detector;
  private readonly runs: RunTaker;
  private readonly monitor: Monitor;
  private readonly scans: Scans;
  private readonly tunings: Tunings;
  private readonly control: RunControl;
  private readonly backups: Backups;
  private timers: NodeJS.Timeout[] = [];
  private isClosed = false;

  constructor(
    private readonly database: OwnedDatabase,
    folder: CampaignFolder,
    private readonly log: Logger,
    { freeB = () => this.storage.freeB, ...detectorOptions }: DaqOptions,
  ) {
    const { announce } = this;
    const { writes } = database;
    const look = (): void => this.look();
    const transitions = new Transitions();
    const supervision = (this.supervision = new Supervision(database));
    const detector = (this.detector = new Detector(detectorOptions));
    const storage = (this.storage = new StorageWatch(folder, database, announce));
    const preflight = new Preflight(detector, storage, freeB);
    this.backups = new Backups(database, folder);
    const setupStore = (this.setupStore = new SetupStore(database));
    const catalogue = new Catalogue(new RunStore(database), folder, announce);
    const rawFiles = (this.rawFiles = new RawInventory(catalogue, setupStore, storage));
    const runs = (this.runs = new RunTaker(detector, catalogue, storage, announce));
    const setups = new SetupControl(setupStore, transitions, detector, runs, announce);
    const lock = new ControlLock((text) => {
      announce('info', 'control', text);
      look();
    });
    const control = (this.control = new RunControl(transitions, setups, detector, runs, preflight));
    const parts = { transitions, control, setups, detector, runs, catalogue, preflight };
    const monitor = (this.monitor = new Monitor({
      ...{ ...parts, lock, supervision, freeB },
      progress: () => this.tunings.progress ?? this.scans.progress,
      alarmConditions: () => [
        ...[storage, catalogue, rawFiles, setups.abandoned, this.scans].flatMap((part) => part.alarmConditions),
        ...(writes.delayMs >= ALARMING_DELAY_MS ? catalogue.unwrittenEnds : []),
      ],
    }));
    writes.on('lost', (message) => announce('error', 'engine', message));
    transitions.on('change', () => (catalogue.hasBeenSafe ||= transitions.state === 'safe'));
    transitions.on('change', look).on('failure', (message) => announce('error', 'engine', message));
    catalogue.recover();

    const expertLock = new ExpertLock(database, announce);
    // Before the sequencer is made, which adds its own guard to this one.
    setups.guard = expertLock.guard;
    const sequencer = new Sequencer(parts);
    const masks = new Masks(database, setups, runs);
    const context = { sequencer, setupStore, announce };
    this.scans = new Scans({ ...context, vitals: () => monitor.snapshot.vitals, store: new ScanStore(database) });
    this.tunings = new Tunings({ ...context, kinds: detectorOptions.kinds, store: new TuningStore(database) }, masks);

    const isMonitoring = (): boolean => this.timers.length > 0;
    const operation = new Operation({ ...parts, lock, sequencer, monitor, writes, announce, look, isMonitoring });
    const versions = new SetupVersions(setupStore, setups);
    const drafts = new Drafts(new DraftStore(database), setupStore, setups, folder.root);
    const plots = new ClearedPlots(runs);
    const acceptances = new AcceptanceStore(database);
    this.services = {
      operation,
      live: new LiveView(monitor, runs, plots, setups),
      setups: versions,
      runs: new RunRecords({ catalogue, rawFiles, runs, writes, log }),
      shift: new ShiftLog(supervision, new LogbookStore(database), catalogue, runs),
      editing: new Editing(drafts, masks, expertLock, versions, setups, operation),
      alignment: new Aligner({ setupStore, acceptances, catalogue, setups, runs, plots, announce }),
      scans: this.scans,
      tunings: this.tunings,
      storage,
    };
  }

  /** For an engine that stays: watches, makes backups, and reads real devices. Emulators wait for a command. */
  async startMonitoring(): Promise<void> {
    this.timers = [
      setInterval(() => this.look(), LOOK_PERIOD_MS),
      setInterval(() => void this.lookAtStorage(), STORAGE_PERIOD_MS),
      setInterval(() => this.checkFilesAndBackUp(), FILE_CHECK_PERIOD_MS),
    ];
    void this.services.runs.compareRawFiles();
    const setup = this.setupStore.latest()?.setup;
    if (!setup || needsEmulators(setup)) return;
    await this.detector.connect(setup).catch((error: unknown) => this.log.error({ err: error }, 'no devices'));
  }

  /** Stops and stores a run. Changes no voltage. May be called twice. */
  async close(): Promise<void> {
    this.timers.forEach(clearInterval);
    await Promise.all([this.scans.close(), this.tunings.close(), this.control.close()]);
    await this.services.alignment.cancel();
    if (this.isClosed) return;
    this.isClosed = true;
    await this.rawFiles.close();
    await this.storage.close();
    await this.database.writes.caughtUp(ALARMING_DELAY_MS);
    if (this.runs.current) this.makeBackup(LAST_BACKUP_AFTER_MS);
    await this.backups.whenIdle();
  }

  private readonly announce: Announce = (level, source, text) => {
    const run = this.runs.activeNumber;
    this.supervision.log.add(level, source, text, run);
    this.log[level === 'warning' ? 'warn' : level]({ source, run }, text);
  };

  /** A campaign that only ever holds analyses opens no setup. A fault in watching must not end a run. */
  private look(): void {
    if (this.isClosed || !(this.monitor.hasLooked || this.detector.isConnected)) return;
    try {
      this.monitor.look();
    } catch (error) {
      this.log.error({ err: error }, 'watching failed');
    }
  }

  private async lookAtStorage(): Promise<void> {
    this.database.writes.probe();
    await this.storage.look();
    await this.runs.checkRawFile();
  }

  private checkFilesAndBackUp(): void {
    void this.services.runs.compareRawFiles();
    this.makeBackup();
  }

  private makeBackup(periodMs?: number): void {
    if (this.storage.problem !== null) return;
    this.backups
      .makeIfDue(Date.now(), periodMs)
      .catch((error: unknown) => this.log.warn({ err: error }, 'no backup made'));
  }
}
