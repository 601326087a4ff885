import type Database from 'better-sqlite3';
import type { Logger } from 'pino';
import type { Vitals } from '../../common/alarms.js';
import type { HistogramSpec } from '../../common/histogram.js';
import { COMMANDS, type ControlSnapshot, type RunCommand } from '../../common/run-control.js';
import type { RunLimits } from '../../common/runs.js';
import type { Setup } from '../../common/setup.js';
import type { Fault } from '../../common/simulation.js';
import { Editing } from '../editing/editing.js';
import type { SetupDifference } from '../setup/parameters.js';
import { AcceptanceStore } from '../store/acceptance-store.js';
import { Backups } from '../store/backups.js';
import type { CampaignFolder } from '../store/campaign-folder.js';
import type { Histogram } from '../store/histogram-table.js';
import { LogbookStore } from '../store/logbook-store.js';
import { RunStore } from '../store/run-store.js';
import { ScanStore } from '../store/scan-store.js';
import { SetupStore } from '../store/setup-store.js';
import { TuningStore } from '../store/tuning-store.js';
import { Supervision } from './alarms/supervision.js';
import { Aligner } from './alignment/aligner.js';
import { Catalogue } from './catalogue.js';
import { ClearedPlots } from './cleared-plots.js';
import { type Client, ControlLock } from './control-lock.js';
import { Detector, type DetectorOptions, needsEmulators } from './detector.js';
import { type Announce, Monitor, type Monitored } from './monitor.js';
import { diskFreeB, Preflight } from './preflight.js';
import { Rig } from './procedures/rig.js';
import { RunControl } from './run-control.js';
import { RunTaker } from './run-taker.js';
import { Scans } from './scans/scans.js';
import { type ParameterChange, SetupControl } from './setup-control.js';
import { Transitions } from './transitions.js';
import { Tunings } from './tuning/tunings.js';

const LOOK_PERIOD_MS = 250;
const HOUSEKEEPING_PERIOD_MS = 5000;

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
    database: Database.Database,
    folder: CampaignFolder,
    private readonly log: Logger,
    { freeB = () => diskFreeB(folder.root), ...detectorOptions }: DaqOptions,
  ) {
    const { transitions, announce } = this;
    const supervision = (this.supervision = new Supervision(database));
    const detector = (this.detector = new Detector(detectorOptions));
    const preflight = new Preflight(detector, freeB);
    this.backups = new Backups(database, folder);
    this.setupStore = new SetupStore(database);
    const catalogue = (this.catalogue = new Catalogue(new RunStore(database), this.setupStore, folder, announce));
    const runs = (this.runs = new RunTaker(detector, catalogue, announce));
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
    const procedures: Monitored['procedures'] = () => ({
      progress: this.tunings.progress ?? this.scans.progress,
      conditions: this.scans.conditions,
    });
    this.monitor = new Monitor({ ...parts, lock, supervision, freeB, procedures });
    transitions.on('change', () => this.look()).on('failure', (message) => announce('error', 'engine', message));
    this.editing = new Editing(this, database, folder.root, announce);
    catalogue.recover();
    const rig = (this.rig = new Rig({ ...parts, control: this.control }));
    const beam = (): Vitals['beam'] => this.monitor.snapshot.vitals.beam;
    const surroundings = { rig, setupStore: this.setupStore, announce };
    this.scans = new Scans({ ...surroundings, beam, store: new ScanStore(database) });
    this.tunings = new Tunings({ ...surroundings, store: new TuningStore(database) }, this.editing.masks);
  }

  /** For an engine that stays: watches, makes backups, and reads real devices. Emulators wait for a command. */
  async attend(): Promise<void> {
    this.timers = [
      setInterval(() => this.look(), LOOK_PERIOD_MS),
      setInterval(() => this.keepHouse(), HOUSEKEEPING_PERIOD_MS),
    ];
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
    this.rig.tenant?.giveWay(`${client.name} gave the command "${label}".`);
    this.announce('info', client.name, label);
    await this.control.command(command, limits);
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

  /** Stops and stores a run. Changes no voltage. May be called twice. */
  async close(): Promise<void> {
    this.timers.forEach(clearInterval);
    await Promise.all([this.scans.close(), this.tunings.close(), this.control.close()]);
    await this.aligner.cancel();
    if (this.isClosed) return;
    this.isClosed = true;
    if (this.runs.current) this.keepHouse();
    await this.backups.whenIdle();
    this.supervision.flush();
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

  private keepHouse(): void {
    this.catalogue.catchUp();
    this.scans.store.flush();
    this.backups.makeIfDue().catch((error: unknown) => this.log.warn({ err: error }, 'no backup made'));
  }
}
