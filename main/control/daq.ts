import type { Logger } from 'pino';
import type { Vitals } from '../../common/alarms/alarms.js';
import type { AlarmCondition } from '../../common/devices/devices.js';
import type { HistogramSpec } from '../../common/histograms/histogram.js';
import { COMMANDS, type ControlSnapshot, type RunCommand } from '../../common/runs/run-control.js';
import type { RunLimits } from '../../common/runs/runs.js';
import type { Setup } from '../../common/setup/setup.js';
import type { Fault } from '../../common/setup/simulation.js';
import { Editing } from './editing/editing.js';
import type { SetupDifference } from '../setup/parameters.js';
import { AcceptanceStore } from '../campaign/store/acceptance-store.js';
import { Backups } from '../campaign/store/backups.js';
import type { CampaignFolder } from '../campaign/store/campaign-folder.js';
import type { Histogram } from '../campaign/store/histogram-table.js';
import { LogbookStore } from '../campaign/store/logbook-store.js';
import { RunStore } from '../campaign/store/run-store.js';
import { ScanStore } from '../campaign/store/scan-store.js';
import { SetupStore } from '../campaign/store/setup-store.js';
import { TuningStore } from '../campaign/store/tuning-store.js';
import { Supervision } from './alarms/supervision.js';
import { Aligner } from './alignment/aligner.js';
import { Catalogue } from './catalogue.js';
import { ClearedPlots } from './cleared-plots.js';
import { type Client, ControlLock } from './control-lock.js';
import { Detector, type DetectorOptions, needsEmulators } from './detector.js';
import { type Announce, Monitor } from './monitor.js';
import { Preflight } from './preflight.js';
import { Rig } from './procedures/rig.js';
import { RawInventory } from './raw-inventory.js';
import { RunControl } from './run-control.js';
import { RunTaker } from './run-taker.js';
import { Scans } from './scans/scans.js';
import { type ParameterChange, SetupControl } from './setup-control.js';
import { ALARMING_DELAY_MS, type OwnedDatabase, StorageWatch } from './storage-watch.js';
import { Transitions } from './transitions.js';
import { Tunings } from './tuning/tunings.js';

const LOOK_PERIOD_MS = 250;
const STORAGE_PERIOD_MS = 500;
/** For the reply alone: the supplies are off by then. */
const RAMP_DOWN_WRITE_WAIT_MS = 200;
const FILE_CHECK_PERIOD_MS = 5000;
/** At a shutdown. A series of short commands must not push all older copies out. */
const LAST_BACKUP_AFTER_MS = 300_000;

export interface DaqOptions extends DetectorOptions {
  /** Free bytes on the campaign's disk; tests and rehearsals give their own. */
  freeB?: () => number | null;
}

/** With `force`, control is taken over from whoever holds it. */
type Forced<Request> = Request & { force?: boolean };

/** Puts run control together, and lets only the client that holds control act. One per campaign. */
export class Daq {
  readonly supervision: Supervision;
  readonly setupStore: SetupStore;
  readonly catalogue: Catalogue;
  readonly storage: StorageWatch;
  readonly rawFiles: RawInventory;
  readonly lock: ControlLock;
  readonly detector: Detector;
  readonly runs: RunTaker;
  readonly setups: SetupControl;
  readonly monitor: Monitor;
  readonly logbook: LogbookStore;
  readonly plots: ClearedPlots;
  readonly aligner: Aligner;
  readonly editing: Editing;
  readonly scans: Scans;
  readonly tunings: Tunings;
  private readonly rig: Rig;
  private readonly transitions = new Transitions();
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
    const { transitions, announce } = this;
    const supervision = (this.supervision = new Supervision(database));
    const detector = (this.detector = new Detector(detectorOptions));
    const storage = (this.storage = new StorageWatch(folder, database, announce));
    const preflight = new Preflight(detector, storage, freeB);
    this.backups = new Backups(database, folder);
    this.setupStore = new SetupStore(database);
    const catalogue = (this.catalogue = new Catalogue(new RunStore(database), folder, announce));
    this.rawFiles = new RawInventory(catalogue, this.setupStore, storage);
    const runs = (this.runs = new RunTaker(detector, catalogue, storage, announce));
    const setups = (this.setups = new SetupControl(this.setupStore, transitions, detector, runs, announce));
    const lock = (this.lock = new ControlLock((text) => {
      announce('info', 'control', text);
      this.look();
    }));
    this.logbook = new LogbookStore(database);
    const plots = (this.plots = new ClearedPlots(runs));
    const stores = { setupStore: this.setupStore, acceptances: new AcceptanceStore(database), catalogue };
    this.aligner = new Aligner({ ...stores, setups, runs, plots, announce });
    this.control = new RunControl(transitions, setups, detector, runs, preflight);
    const parts = { transitions, setups, detector, runs, catalogue, preflight };
    this.monitor = new Monitor({
      ...{ ...parts, lock, supervision, freeB },
      progress: () => this.tunings.progress ?? this.scans.progress,
      conditions: () => this.conditions(),
    });
    database.writes.on('lost', (message) => announce('error', 'engine', message));
    transitions.on('change', () => (catalogue.hasBeenSafe ||= transitions.state === 'safe'));
    transitions.on('change', () => this.look()).on('failure', (message) => announce('error', 'engine', message));
    this.editing = new Editing(this, database, folder.root, announce);
    catalogue.recover();
    const rig = (this.rig = new Rig({ ...parts, control: this.control }));
    const vitals = (): Vitals => this.monitor.snapshot.vitals;
    const surroundings = { rig, setupStore: this.setupStore, announce };
    this.scans = new Scans({ ...surroundings, vitals, store: new ScanStore(database) });
    this.tunings = new Tunings({ ...surroundings, store: new TuningStore(database) }, this.editing.masks);
  }

  /** A supply is on its way to zero, on command or after a trip. */
  get isMakingSafe(): boolean {
    return (
      this.transitions.state === 'ramping-down' ||
      this.detector.statuses.some(({ isConnected, ramp }) => isConnected && ramp?.toV === 0)
    );
  }

  /** For an engine that stays: watches, makes backups, and reads real devices. Emulators wait for a command. */
  async attend(): Promise<void> {
    this.timers = [
      setInterval(() => this.look(), LOOK_PERIOD_MS),
      setInterval(() => void this.lookAtStorage(), STORAGE_PERIOD_MS),
      setInterval(() => this.checkFilesAndBackUp(), FILE_CHECK_PERIOD_MS),
    ];
    void this.compareRawFiles();
    const setup = this.setupStore.latest()?.setup;
    if (!setup || needsEmulators(setup)) return;
    await this.detector.connect(setup).catch((error: unknown) => this.log.error({ err: error }, 'no devices'));
  }

  async command(
    client: Client,
    { command, limits, force }: Forced<{ command: RunCommand; limits?: RunLimits }>,
  ): Promise<ControlSnapshot> {
    // First, so that a command which cannot be carried out takes control from nobody.
    this.control.check(command);
    const { label } = COMMANDS[command];
    if (command !== 'stop' && command !== 'ramp-down') this.rig.refuseIfTaken(`"${label}" is not possible`);
    this.lock.take(client, force);
    this.rig.procedure?.giveWay(`${client.name} gave the command "${label}".`);
    this.announce('info', client.name, label);
    await this.control.command(command, limits);
    await this.database.writes.caughtUp(command === 'ramp-down' ? RAMP_DOWN_WRITE_WAIT_MS : ALARMING_DELAY_MS);
    return this.monitor.look();
  }

  async load(
    client: Client,
    { setup, note, force }: Forced<{ setup: Setup; note?: string }>,
  ): Promise<ControlSnapshot['setup']> {
    this.rig.refuseIfTaken('no setup can be opened');
    this.lock.take(client, force);
    const { name, version } = await this.setups.load(setup, client.name, note);
    if (this.timers.length > 0 && !needsEmulators(setup)) await this.detector.connect(setup);
    return { name, version };
  }

  async set(
    client: Client,
    { changes, force }: Forced<{ changes: ParameterChange[] }>,
  ): Promise<{ version: number; differences: SetupDifference[] }> {
    this.lock.take(client, force);
    const differences = await this.setups.set(changes, client.name);
    this.look();
    return { version: this.setups.current.version, differences };
  }

  async inject(client: Client, { fault, force }: Forced<{ fault: Fault }>): Promise<void> {
    this.lock.take(client, force);
    await this.detector.inject(fault);
    this.announce('info', client.name, `Injected the fault ${JSON.stringify(fault)}`);
    this.look();
  }

  async clear(client: Client, { fault, force }: Forced<{ fault?: Fault }>): Promise<void> {
    this.lock.take(client, force);
    await this.detector.clear(fault);
    this.announce('info', client.name, fault ? `Cleared the fault ${fault.kind}` : 'Cleared all faults');
    this.look();
  }

  histogramSpecs(run: number): HistogramSpec[] {
    const live = this.isLive(run) ? this.runs.histograms : null;
    return live ? [...live.specs] : this.catalogue.store.histograms.specs(this.catalogue.get(run).run);
  }

  async histogram(run: number | 'live', id: string): Promise<Histogram | undefined> {
    if (run === 'live') return this.plots.histograms?.find(id);
    if (this.isLive(run)) return this.runs.histograms?.find(id);
    return this.catalogue.store.histograms.find(run, id);
  }

  /** Brings the runs' flags and the alarm about uncatalogued files up to date. Never rejects. */
  async compareRawFiles(): Promise<void> {
    await this.rawFiles.compare().catch((error: unknown) => this.log.warn({ err: error }, 'raw files not compared'));
    await this.database.writes.caughtUp(ALARMING_DELAY_MS);
  }

  /** Stops and stores a run. Changes no voltage. May be called twice. */
  async close(): Promise<void> {
    this.timers.forEach(clearInterval);
    await Promise.all([this.scans.close(), this.tunings.close(), this.control.close()]);
    await this.aligner.cancel();
    if (this.isClosed) return;
    this.isClosed = true;
    await this.rawFiles.close();
    await this.storage.close();
    await this.database.writes.caughtUp(ALARMING_DELAY_MS);
    if (this.runs.current) this.makeBackup(LAST_BACKUP_AFTER_MS);
    await this.backups.whenIdle();
  }

  private isLive(run: number): boolean {
    return this.runs.isActive && this.runs.current?.number === run;
  }

  private readonly announce: Announce = (level, source, text) => {
    const run = this.runs.isActive ? (this.runs.current?.number ?? null) : null;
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

  private conditions(): AlarmCondition[] {
    const { storage, catalogue, rawFiles, setups, scans } = this;
    const isLate = this.database.writes.delayMs >= ALARMING_DELAY_MS;
    const unwritten = isLate ? catalogue.unwrittenEnds : [];
    return [storage, catalogue, rawFiles, setups.abandoned, scans]
      .flatMap(({ conditions }) => conditions)
      .concat(unwritten);
  }

  private async lookAtStorage(): Promise<void> {
    this.database.writes.probe();
    await this.storage.look();
    await this.runs.checkRawFile();
  }

  private checkFilesAndBackUp(): void {
    void this.compareRawFiles();
    this.makeBackup();
  }

  private makeBackup(periodMs?: number): void {
    if (this.storage.problem !== null) return;
    this.backups
      .makeIfDue(Date.now(), periodMs)
      .catch((error: unknown) => this.log.warn({ err: error }, 'no backup made'));
  }
}
